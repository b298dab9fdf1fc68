"""Whether Ray starts: its parameters as bash and then `ray start` read them, and the command."""

from webhook.rules.rule import family
from webhook.rules.start import command, object_store, options, ports

FAMILY = family("Starting Ray", command, object_store, options, ports)
