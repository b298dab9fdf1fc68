"""The small parsers: right on a table, and neither slow nor raising on junk."""

import random
import time
from contextlib import suppress

import pytest

from webhook.ray.cron import CronError, parse_schedule
from webhook.ray.duration import parse_duration
from webhook.ray.images import parse_image, spellings
from webhook.ray.meaning import meaning
from webhook.ray.names import is_dns_subdomain, is_label_key
from webhook.ray.quantity import MAX_QUANTITY, UNIT, format_quantity, parse_quantity
from webhook.ray.startup.call import parse_flags
from webhook.ray.startup.shell import read_script
from webhook.ray.version import parse_version
from webhook.rules.pod.grammars import is_ip
from webhook.yamlreader import read_documents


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


@pytest.mark.parametrize(
    ("reference", "ray", "python", "release"),
    [
        ("rayproject/ray:2.52.0-py311-gpu", (2, 52, 0), (3, 11), True),
        ("mirror:5000/rayproject/ray:2.9.0@sha256:ab", (2, 9, 0), None, True),
        ("rayproject/ray:nightly", None, None, False),
        ("example.com/ray:2.40.0", (2, 40, 0), None, False),
        ("example.com/trainer:2.40.0", None, None, False),
    ],
)
def test_images(reference, ray, python, release):
    assert parse_image(reference)[3:] == (ray, python, release)


@pytest.mark.parametrize(
    "text", ["*/15 0-6 1,15 jan-MAR ?", "@daily", "@every 1h30m", "5/10 * * * 6"]
)
def test_schedules_that_kuberay_takes(text):
    assert parse_schedule(text)


@pytest.mark.parametrize(
    "text", ["", "* * * *", "60 * * * *", "* * * * 7", "*/0 * * * *", "@reboot"]
)
def test_schedules_that_it_refuses(text):
    with pytest.raises(CronError):
        parse_schedule(text)


def test_a_go_client_s_respelling_means_the_same():
    written = {"resources": {"limits": {"cpu": "0.5"}}, "env": [], "tty": False, "size": "1024Mi"}
    rewritten = {"resources": {"limits": {"cpu": "500m"}}, "metadata": {"a": None}, "size": "1Gi"}
    assert meaning(written) == meaning(rewritten)
    assert meaning({"value": "0.5"}) != meaning({"value": "500m"})


def parse_everywhere(text):
    for parse in (
        parse_quantity,
        parse_duration,
        parse_version,
        parse_image,
        spellings,
        read_script,
    ):
        parse(text)
    for test in (is_dns_subdomain, is_label_key, is_ip):
        test(text)
    parse_flags({"resources": text, text[:5]: "1"})
    list(read_documents(text))
    with suppress(CronError):
        parse_schedule(text)


PIECES = [
    *"019aeEiKm .,-+*/\\'\"`$(){}[]<>|&;#:=@!?~\n\t\0\x1b",
    *(
        "$(",
        "${",
        "&&",
        "<<",
        "..",
        "ray",
        "py3",
        "@every ",
        "é",
        "\u0661",
        "---\n",
        "&a ",
        "*a",
        "- ",
    ),
]


def test_no_parser_raises_on_junk():
    rng = random.Random(2)
    for _ in range(4000):
        parse_everywhere("".join(rng.choices(PIECES, k=rng.randint(0, 12))))


def test_no_parser_is_slow_on_long_repetition():
    rng = random.Random(3)
    for unit in (*PIECES, *("".join(rng.choices(PIECES, k=2)) for _ in range(30))):
        started = time.process_time()
        parse_everywhere(unit * (10_000 // len(unit)) + "!")
        assert time.process_time() - started < 2, unit  # Linear work takes hundredths of that.
