"""Types, names and sizes."""
