"""How a container's command becomes a running Ray: through bash, then through `ray start`."""
