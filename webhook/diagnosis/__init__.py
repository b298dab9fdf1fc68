"""Judging a snapshot of a cluster: will it run here, why is it stuck, and is the install sound."""
