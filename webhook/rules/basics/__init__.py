"""Types, names and sizes."""

from webhook.rules.basics import names, schema, sizes, unread, versions
from webhook.rules.rule import family

FAMILY = family("Types, names and sizes", names, schema, sizes, unread, versions)
