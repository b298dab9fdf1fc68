"""One review route as plain ASGI: bound, decode, hand over, encode, count."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from time import perf_counter

import orjson
from starlette.types import Receive, Scope, Send

from webhook.kube.errors import ApiError
from webhook.server import metrics, replies
from webhook.server.review import MAX_BODY_BYTES, MalformedReviewError, Review, parse_review
from webhook.server.reviewer import Answer, Outcome

log = logging.getLogger(__name__)

Handler = Callable[[Review], Awaitable[Answer]]
Reply = tuple[Outcome, int, bytes]

# Parsed, a body can take 30 times its size, so those above this size take turns.
_HUGE_BODY_BYTES = 256 * 1024


class ReviewEndpoint:
    def __init__(self, route: str, handler: Handler, huge_body_turn: asyncio.Lock) -> None:
        self._route = route
        self._handler = handler
        self._huge_body_turn = huge_body_turn
        self._seconds = metrics.REVIEW_SECONDS.labels(route)
        self._counts = {outcome: metrics.REVIEWS.labels(route, outcome) for outcome in Outcome}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = perf_counter()
        metrics.REVIEWS_IN_FLIGHT.inc()
        try:
            outcome, status, body = await self._reply(receive)
        finally:
            metrics.REVIEWS_IN_FLIGHT.dec()
        self._counts[outcome].inc()
        self._seconds.observe(perf_counter() - started)
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": status, "headers": headers})
        await send({"type": "http.response.body", "body": body})

    async def _reply(self, receive: Receive) -> Reply:
        try:
            body = await _read_body(receive)
            if len(body) <= _HUGE_BODY_BYTES:
                return await self._answer(parse_review(body))
            async with self._huge_body_turn:
                return await self._answer(parse_review(body))
        except MalformedReviewError as error:
            log.warning("malformed review: %s", error, extra={"route": self._route})
            return _failure(Outcome.MALFORMED, error.status, str(error))

    async def _answer(self, review: Review) -> Reply:
        # A 5xx and never a denial, so that the administrator's `failurePolicy` decides.
        try:
            outcome, response = await self._handler(review)
            body = replies.encode(review, response)
        except ApiError as error:
            log.error("cannot ask the API server: %s", error, extra=review.log_fields())
            return _failure(Outcome.ERROR, 503, f"raygate cannot ask the API server: {error}")
        except Exception:
            log.exception("the review failed", extra=review.log_fields())
            return _failure(Outcome.ERROR, 500, f"raygate failed; its log has review {review.uid}")
        if log.isEnabledFor(logging.DEBUG):
            fields = review.log_fields() | {"route": self._route, "outcome": outcome}
            log.debug("answered a review", extra=fields)
        return outcome, 200, body


async def _read_body(receive: Receive) -> bytes:
    chunks, size = [], 0
    while True:
        message = await receive()
        chunk = message.get("body", b"")
        size += len(chunk)
        if size > MAX_BODY_BYTES:
            raise MalformedReviewError(f"the body is over {MAX_BODY_BYTES >> 20} MiB", status=413)
        chunks.append(chunk)
        if not message.get("more_body"):
            return b"".join(chunks)


def _failure(outcome: Outcome, code: int, message: str) -> Reply:
    """As a Status, whose message the API server shows to the user."""
    status = {"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": code}
    return outcome, code, orjson.dumps(status | {"message": message})
