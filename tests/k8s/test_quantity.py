import random

import pytest

from webhook.k8s.quantity import MAX_QUANTITY, UNIT, format_quantity, parse_quantity


@pytest.mark.parametrize(
    ("text", "nanos"),
    [
        ("1", UNIT),
        ("+.5", UNIT // 2),
        ("500u", 500_000),
        ("1.Ki", 1024 * UNIT),
        ("1e3", 1000 * UNIT),
        ("1E", 10**18 * UNIT),
        ("0.1n", 1),
        ("1e999999999", MAX_QUANTITY),
        ("1e-999999999", 1),
        *((bad, None) for bad in ("", "1K", "1 Gi", "1e3Mi", "NaN", "1_000", "1e1.5", "1\n", True)),
    ],
)
def test_quantities(text, nanos):
    assert parse_quantity(text) == nanos


def test_a_formatted_quantity_reads_back():
    rng = random.Random(1)
    for _ in range(500):
        nanos = rng.randrange(1000) * rng.choice([1, 10**3, 10**6, UNIT, 2**20 * UNIT])
        assert parse_quantity(format_quantity(nanos, rng.choice(["cpu", "memory"]))) == nanos
