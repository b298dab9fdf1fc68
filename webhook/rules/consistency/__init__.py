"""Fields that are each valid, and do not fit together."""
