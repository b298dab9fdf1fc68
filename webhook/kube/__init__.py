"""Talking to the API server: a client, a watch cache and a Lease."""
