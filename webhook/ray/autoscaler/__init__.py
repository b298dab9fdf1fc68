"""A cluster as Ray's autoscaler reads it."""
