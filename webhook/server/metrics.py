"""The server's Prometheus metrics. No label names an object or a user."""

from prometheus_client import Counter, Gauge, Histogram

REVIEWS = Counter("raygate_reviews", "Admission reviews answered.", ["route", "outcome"])
REVIEWS_IN_FLIGHT = Gauge("raygate_reviews_in_flight", "Admission reviews being answered.")
REVIEW_SECONDS = Histogram(
    "raygate_review_duration_seconds",
    "Time from a review's headers to its reply.",
    ["route"],
    buckets=(0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 2.5, 10),
)
FINDINGS = Counter("raygate_findings", "Findings in reviewed objects.", ["rule", "severity"])
LIVE_LOOKUPS = Counter(
    "raygate_live_lookups",
    "API calls made because a cache was behind, stale or full.",
    ["resource"],
)
POLICY_RELOADS = Counter("raygate_policy_reloads", "Changes of the policy file.", ["result"])
POLICY_CURRENT = Gauge(
    "raygate_policy_last_reload_successful", "0 while the policy file is broken and unused."
)
CERTIFICATE_EXPIRY = Gauge(
    "raygate_certificate_expiry_timestamp_seconds", "When the serving certificate expires."
)
CERTIFICATE_ERRORS = Counter(
    "raygate_certificate_errors", "Failed attempts to load, renew or publish certificates."
)
