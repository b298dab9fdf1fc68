import asyncio

import pytest

from webhook.server.fairness import ByteBudget, FairQueue, QueueFullError
from webhook.server.review import MAX_BODY_BYTES, namespace_in


def test_namespaces_take_turns_two_at_a_time():
    turns, running, started = FairQueue(), [], []

    async def work(namespace):
        async with turns.take(namespace):
            assert namespace not in running
            assert len(running) < 2
            running.append(namespace)
            started.append(namespace)
            await asyncio.sleep(0)
            running.remove(namespace)

    async def everyone():
        await asyncio.gather(*map(work, "aaaabbbbc"))

    asyncio.run(everyone())
    assert started[:3] == ["a", "b", "c"]


def test_the_room_is_bounded_for_each_namespace_and_in_all_and_is_given_back():
    room = ByteBudget()

    def fill(namespaces):
        if namespaces:
            with room.seat(namespaces[0]) as grow_to:
                grow_to(1)
                grow_to(MAX_BODY_BYTES)
                fill(namespaces[1:])

    for too_many in ("aa", "abcde"):
        with pytest.raises(QueueFullError):
            fill(too_many)
        fill("abcd")


def test_a_name_cannot_pass_for_another_namespace():
    start = rb'{"request":{"name":"\",\"namespace\":\"other\"","namespace":"own","object":'
    assert namespace_in(start) == "own"
