"""One HTTPS request to a server on loopback."""

import json
import ssl
from collections.abc import Mapping
from contextlib import closing
from http.client import HTTPSConnection
from typing import Any, NamedTuple

from webhook.sandbox.workspace import LOOPBACK


class Reply(NamedTuple):
    status: int
    body: Any
    """Parsed if it is JSON, else text."""


def call(
    port: int,
    ca_pem: str,
    method: str,
    path: str,
    body: Any = None,
    headers: Mapping[str, str] | None = None,
) -> Reply:
    """`body` is sent as it is if it is bytes, else as JSON."""
    payload = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
    context = ssl.create_default_context(cadata=ca_pem)
    with closing(HTTPSConnection(LOOPBACK, port, context=context, timeout=60)) as connection:
        connection.request(method, path, payload, headers or {})
        response = connection.getresponse()
        text = response.read().decode()
    is_json = "json" in response.getheader("Content-Type", "")
    return Reply(response.status, json.loads(text) if is_json else text)
