"""The HTTPS routes."""

import asyncio
from collections.abc import Callable

from fastapi import FastAPI, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from webhook.server.edge import ReviewEndpoint
from webhook.server.reviewer import Reviewer


def create_app(reviewer: Reviewer, not_ready_reasons: Callable[[], list[str]]) -> ASGIApp:
    """`not_ready_reasons` lists what keeps this replica from being ready."""
    handlers = {
        "/validate": reviewer.validate,
        "/mutate": reviewer.mutate,
        "/mutate-pod": reviewer.mutate_pod,
    }
    turn = asyncio.Lock()
    endpoints = {route: ReviewEndpoint(route, each, turn) for route, each in handlers.items()}
    api = FastAPI(openapi_url=None, redirect_slashes=False)
    api.routes.extend(Route(route, each, methods=["POST"]) for route, each in endpoints.items())

    @api.get("/healthz")
    async def healthz() -> Response:
        return PlainTextResponse("ok\n")

    @api.get("/readyz")
    async def readyz() -> Response:
        if found := not_ready_reasons():
            return PlainTextResponse(f"not ready: {', '.join(found)}\n", status_code=503)
        return PlainTextResponse("ok\n")

    @api.get("/metrics")
    async def metrics() -> Response:
        return Response(generate_latest(), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        # Reviews need none of FastAPI's middleware, so they go round it.
        endpoint = endpoints.get(scope["path"]) if scope.get("method") == "POST" else None
        await (endpoint or api)(scope, receive, send)

    return app
