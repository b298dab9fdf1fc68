import time
from concurrent.futures import ThreadPoolExecutor

from webhook.reconcile.run.queue import WorkQueue

A, B, LAST = ("ns", "a"), ("ns", "b"), ("ns", "last")


def drain(queue):
    queue.add(LAST, 0.05)
    taken = list(iter(queue.take, LAST))
    queue.done(LAST)
    return taken


def test_a_burst_of_changes_costs_one_pass():
    queue = WorkQueue()
    for key in (A, B, A, A, B):
        queue.add(key)
    assert queue.depth() == 2
    assert drain(queue) == [A, B]


def test_a_key_in_work_comes_round_again_only_afterwards():
    queue = WorkQueue()
    queue.add(A)
    assert queue.take() == A
    queue.add(A)
    assert drain(queue) == []
    queue.done(A)
    assert drain(queue) == [A]


def test_the_earlier_of_two_times_stands():
    queue = WorkQueue()
    queue.add(A, 60)
    queue.add(A)
    queue.add(A, 60)
    queue.add(B, 60)
    assert queue.depth() == 1
    assert drain(queue) == [A]


def test_waiting_workers_get_delayed_keys_and_are_released_by_close():
    queue, started = WorkQueue(), time.monotonic()
    with ThreadPoolExecutor(3) as pool:
        takes = [pool.submit(queue.take) for _ in range(2)]
        queue.add(A, 0.1)
        queue.add(B, 0.2)
        assert {take.result(10) for take in takes} == {A, B}
        assert time.monotonic() - started >= 0.2
        idle = pool.submit(queue.take)
        queue.close()
        assert idle.result(10) is None
