"""`make bench`: each figure beside its baseline, on inputs that never repeat. Linux only."""
