"""Paths, findings, and helpers for dicts and messages."""
