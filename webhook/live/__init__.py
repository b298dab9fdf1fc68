"""Reading a cluster from a terminal, with the user's own rights. Nothing here writes."""
