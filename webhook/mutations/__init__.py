"""Edits to clusters and pods. Each fills only what the author left out, and is idempotent."""
