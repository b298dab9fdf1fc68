import json
import logging

from hypothesis import given
from hypothesis import strategies as st

from webhook.server.logs import JsonFormatter


def formatted(**record):
    return JsonFormatter().format(logging.makeLogRecord({"levelname": "INFO", **record}))


@given(st.text())
def test_any_text_stays_inside_one_printable_line(text):
    line = formatted(msg="saw %s", args=(text,), user=text)
    assert line.isascii()
    assert line.isprintable()
    entry = json.loads(line)
    assert (entry["message"], entry["user"]) == (f"saw {text}", text)


def test_delete_is_escaped_like_other_control_characters():
    assert formatted(msg="\x7f").isprintable()


def test_a_crash_shows_where_it_was_but_not_the_value_it_met():
    password = "hunter2"
    try:
        int(password)
    except ValueError as error:
        line = formatted(msg="failed", exc_info=(ValueError, error, error.__traceback__))
    assert password not in line
    entry = json.loads(line)
    assert entry["exception"] == "ValueError"
    assert "test_logs.py" in entry["stack"][0]
