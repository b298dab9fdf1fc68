"""Commands, manifest loading and output formats."""
