"""What every review goes through: bound, decode, hand over, encode, count."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from time import perf_counter

from fastapi import Request, Response
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect

from webhook.kube.errors import ApiError
from webhook.server import metrics, replies
from webhook.server.fairness import LARGE_BYTES, ByteBudget, FairQueue, QueueFullError
from webhook.server.review import (
    MAX_BODY_BYTES,
    MalformedReviewError,
    Review,
    namespace_in,
    parse_review,
)
from webhook.server.reviewer import Answer, Outcome

log = logging.getLogger(__name__)

Handler = Callable[[Review, int], Awaitable[Answer]]
Reply = tuple[Outcome, Response]

# The longest that an API server can be told to wait for a webhook.
_UPLOAD_SECONDS = 30


class ReviewHandler:
    def __init__(self) -> None:
        self._budget = ByteBudget()
        self._queue = FairQueue()

    def endpoint(self, route: str, handler: Handler) -> Callable[[Request], Awaitable[Response]]:
        """A route that reads its own body: FastAPI would parse a parameter before any limit
        applied."""
        seconds = metrics.REVIEW_SECONDS.labels(route)
        counts = {outcome: metrics.REVIEWS.labels(route, outcome) for outcome in Outcome}

        async def endpoint(request: Request) -> Response:
            started = perf_counter()
            metrics.REVIEWS_IN_FLIGHT.inc()
            try:
                outcome, response = await self._reply(route, handler, request.stream())
            except MalformedReviewError as error:
                log.warning("malformed review: %s", error, extra={"route": route})
                outcome, response = _failure(Outcome.MALFORMED, error.status, str(error))
            except (ClientDisconnect, TimeoutError):
                outcome, response = _failure(Outcome.MALFORMED, 408, "the body never ended")
            except QueueFullError:
                # The API server then keeps the review, and sends it again until its time is up.
                outcome, response = _failure(Outcome.DEFERRED, 429, "too many large reviews wait")
                response.headers["Retry-After"] = "1"
            finally:
                metrics.REVIEWS_IN_FLIGHT.dec()
            counts[outcome].inc()
            seconds.observe(perf_counter() - started)
            return response

        return endpoint

    async def _reply(self, route: str, handler: Handler, chunks: AsyncIterator[bytes]) -> Reply:
        body = bytearray()
        async for chunk in chunks:
            body += chunk
            if len(body) > LARGE_BYTES:
                break
        else:
            return await _answer(route, handler, body)
        namespace = namespace_in(body)
        with self._budget.seat(namespace) as grow_to:
            async with asyncio.timeout(_UPLOAD_SECONDS):
                async for chunk in chunks:
                    body += chunk
                    if len(body) > MAX_BODY_BYTES:
                        too_long = f"the body is over {MAX_BODY_BYTES >> 20} MiB"
                        raise MalformedReviewError(too_long, status=413)
                    grow_to(len(body))
            async with self._queue.take(namespace):
                return await _answer(route, handler, body)


async def _answer(route: str, handler: Handler, body: bytearray) -> Reply:
    review = parse_review(body)
    # A 5xx and never a denial, so that the administrator's `failurePolicy` decides.
    try:
        outcome, response = await handler(review, len(body))
        reply = replies.encode(review, response)
    except ApiError as error:
        log.error("cannot ask the API server: %s", error, extra=review.log_fields())
        return _failure(Outcome.ERROR, 503, f"raygate cannot ask the API server: {error}")
    except Exception:
        log.exception("the review failed", extra=review.log_fields())
        return _failure(Outcome.ERROR, 500, f"raygate failed; its log has review {review.uid}")
    if log.isEnabledFor(logging.DEBUG):
        fields = review.log_fields() | {"route": route, "outcome": outcome}
        log.debug("answered a review", extra=fields)
    return outcome, Response(reply, media_type="application/json")


def _failure(outcome: Outcome, code: int, message: str) -> Reply:
    """A failure as a Status, whose message the API server shows to the user."""
    status = {"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": code}
    return outcome, JSONResponse(status | {"message": message}, code)
