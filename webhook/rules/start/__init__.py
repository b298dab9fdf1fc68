"""Whether Ray starts: its parameters as bash and then `ray start` read them, and the command."""
