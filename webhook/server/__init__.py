"""The HTTPS shell: AdmissionReviews in, the core's verdicts and patches out."""

NAME = "raygate"
"""Of our Service and of both webhook configurations."""
