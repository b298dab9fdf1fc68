"""The CPU time of a review in several servers. Short turns give each the same machine."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

from benchmarks.measure import cpu_seconds
from tests.support.served import connect, post

CONNECTIONS, PER_TURN = 4, 100


def send(route, connection, bodies):
    for body in bodies:
        assert post(connection, route, body)[1]["response"]["allowed"]


def seconds_per_review(servers, route, bodies):
    """Each server is sent each body once."""
    spent = dict.fromkeys(servers, 0.0)
    with ExitStack() as stack, ThreadPoolExecutor(CONNECTIONS) as pool:
        connections = {
            server: [stack.enter_context(connect(server)) for _ in range(CONNECTIONS)]
            for server in servers
        }
        for start in range(0, len(bodies), PER_TURN):
            shares = [
                bodies[start + n : start + PER_TURN : CONNECTIONS] for n in range(CONNECTIONS)
            ]
            for server in servers:
                before = cpu_seconds(server)
                list(pool.map(partial(send, route), connections[server], shares))
                spent[server] += cpu_seconds(server) - before
    return [seconds / len(bodies) for seconds in spent.values()]
