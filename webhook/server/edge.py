"""What every review goes through: bound, decode, hand over, encode, count."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from time import perf_counter

from fastapi import Request, Response
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect

from webhook.kube.errors import ApiError
from webhook.server import metrics, replies
from webhook.server.review import MAX_BODY_BYTES, MalformedReviewError, Review, parse_review
from webhook.server.reviewer import Answer, Outcome

log = logging.getLogger(__name__)

Handler = Callable[[Review, int], Awaitable[Answer]]
Reply = tuple[Outcome, Response]

# Parsed, a body can take 30 times its size, so those above this size take turns.
_HUGE_BODY_BYTES = 256 * 1024


def review_endpoint(
    route: str, handler: Handler, turn: asyncio.Lock
) -> Callable[[Request], Awaitable[Response]]:
    """It reads the body itself: as a parameter, FastAPI would parse it before any limit applied."""
    seconds = metrics.REVIEW_SECONDS.labels(route)
    counts = {outcome: metrics.REVIEWS.labels(route, outcome) for outcome in Outcome}

    async def endpoint(request: Request) -> Response:
        started = perf_counter()
        try:
            with metrics.REVIEWS_IN_FLIGHT.track_inprogress():
                body = await _read_body(request)
                async with turn if len(body) > _HUGE_BODY_BYTES else nullcontext():
                    outcome, response = await _answer(route, handler, parse_review(body), len(body))
        except MalformedReviewError as error:
            log.warning("malformed review: %s", error, extra={"route": route})
            outcome, response = _failure(Outcome.MALFORMED, error.status, str(error))
        counts[outcome].inc()
        seconds.observe(perf_counter() - started)
        return response

    return endpoint


async def _answer(route: str, handler: Handler, review: Review, size: int) -> Reply:
    # A 5xx and never a denial, so that the administrator's `failurePolicy` decides.
    try:
        outcome, response = await handler(review, size)
        body = replies.encode(review, response)
    except ApiError as error:
        log.error("cannot ask the API server: %s", error, extra=review.log_fields())
        return _failure(Outcome.ERROR, 503, f"raygate cannot ask the API server: {error}")
    except Exception:
        log.exception("the review failed", extra=review.log_fields())
        return _failure(Outcome.ERROR, 500, f"raygate failed; its log has review {review.uid}")
    if log.isEnabledFor(logging.DEBUG):
        fields = review.log_fields() | {"route": route, "outcome": outcome}
        log.debug("answered a review", extra=fields)
    return outcome, Response(body, media_type="application/json")


async def _read_body(request: Request) -> bytes:
    chunks, size = [], 0
    try:
        async for chunk in request.stream():
            chunks.append(chunk)
            if (size := size + len(chunk)) > MAX_BODY_BYTES:
                raise MalformedReviewError(f"the body is over {MAX_BODY_BYTES >> 20} MiB", 413)
    except ClientDisconnect:
        raise MalformedReviewError("the connection closed before the body ended") from None
    return b"".join(chunks)


def _failure(outcome: Outcome, code: int, message: str) -> Reply:
    """As a Status, whose message the API server shows to the user."""
    status = {"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": code}
    return outcome, JSONResponse(status | {"message": message}, code)
