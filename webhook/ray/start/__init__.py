"""How a group's parameters become a running Ray: through KubeRay, bash and `ray start`."""
