"""The half of the loop that watches and writes."""
