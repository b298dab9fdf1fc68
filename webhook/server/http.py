"""uvicorn, set up for one client: the API server."""

import asyncio
import logging
import socket
import ssl
from collections.abc import Callable

import uvicorn
from starlette.types import ASGIApp

log = logging.getLogger(__name__)

# The API server keeps an idle connection for 90 s, and a review that races our closing it fails.
KEEP_ALIVE_SECONDS = 120
# The webhooks' own time-out: nobody waits longer for a review in flight.
_GRACE_SECONDS = 10


def listen(host: str, port: int) -> socket.socket:
    """An empty host is every address, IPv4 and IPv6."""
    dual_stack = not host and socket.has_dualstack_ipv6()
    family = socket.AF_INET6 if dual_stack or ":" in host else socket.AF_INET
    return socket.create_server((host, port), family=family, dualstack_ipv6=dual_stack)


class HttpServer(uvicorn.Server):
    before_draining: Callable[[], None] | None = None

    def __init__(self, app: ASGIApp, tls: ssl.SSLContext, drain_seconds: int) -> None:
        config = uvicorn.Config(
            app,
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            date_header=False,
            ssl_context_factory=lambda *_: tls,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_lame_duck=drain_seconds,
            timeout_graceful_shutdown=_GRACE_SECONDS,
        )
        super().__init__(config)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        log.info("draining", extra={"seconds": self.config.timeout_lame_duck})
        # The loop's pods pass through this webhook, so it stops while we still answer.
        if self.before_draining:
            await asyncio.to_thread(self.before_draining)
        await super().shutdown(sockets)
