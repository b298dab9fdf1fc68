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


def test_light_keys_overtake_heavy_ones_of_which_two_are_out_at_once():
    heavy = [("heavy", name) for name in "abcd"]
    queue = WorkQueue(heavy.__contains__)
    for key in (*heavy, A):
        queue.add(key)
    assert drain(queue) == [*heavy[:2], A]
    queue.done(heavy[1])
    assert drain(queue) == [heavy[2]]
    queue.done(heavy[0])
    assert drain(queue) == [heavy[3]]


def test_a_change_waits_behind_at_most_one_key_of_a_sweep():
    queue, swept = WorkQueue(), [("ns", str(number)) for number in range(5)]
    with ThreadPoolExecutor(1) as pool:
        sweep = pool.submit(lambda: [queue.add_and_wait(key, 60) for key in swept])
        assert queue.take() == swept[0]
        queue.add(A)
        queue.done(swept[0])
        for key in (A, *swept[1:]):
            assert queue.take() == key
            queue.done(key)
        sweep.result(10)


def test_a_long_pass_does_not_hold_up_a_sweep():
    queue = WorkQueue()
    queue.add(A)
    assert queue.take() == A
    queue.add_and_wait(A, 0.01)
    queue.done(A)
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
