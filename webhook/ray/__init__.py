"""What a Ray cluster is: its schema, groups, sizes, start command and pods."""
