import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.builders import manifest
from tests.support.reviews import review
from webhook.base.findings import Finding, Severity
from webhook.server import replies
from webhook.server.review import parse_review

REVIEW = parse_review(json.dumps(review(manifest())).encode())


def finding(message="is 0", path=("spec", "workerGroupSpecs", 0, "numOfHosts"), hint="write 1"):
    return Finding("some-rule", Severity.ERROR, path, message, hint)


def test_a_denial_says_everything_in_its_causes_and_again_in_its_message():
    line = "is 0. Fix: write 1 [some-rule]"
    errors = [finding(), finding("is odd.", ("metadata", "name"), hint="")]
    assert replies.deny(REVIEW, errors, ["careful"]) == {
        "allowed": False,
        "warnings": ["careful"],
        "status": {
            "status": "Failure",
            "code": 422,
            "reason": "Invalid",
            "message": f"spec.workerGroupSpecs[0].numOfHosts: {line}; "
            "metadata.name: is odd [some-rule]",
            "details": {
                "group": "ray.io",
                "kind": "RayCluster",
                "name": "demo",
                "causes": [
                    {
                        "reason": "FieldValueInvalid",
                        "field": "spec.workerGroupSpecs[0].numOfHosts",
                        "message": line,
                    },
                    {
                        "reason": "FieldValueInvalid",
                        "field": "metadata.name",
                        "message": "is odd [some-rule]",
                    },
                ],
            },
        },
    }


@pytest.mark.parametrize(("count", "last"), [(50, "is 0. Fix"), (53, "3 more errors; `raygate")])
def test_errors_past_the_limit_are_counted(count, last):
    causes = replies.deny(REVIEW, [finding()] * count, [])["status"]["details"]["causes"]
    assert len(causes) == min(count, replies.MAX_CAUSES + 1)
    assert causes[-1]["message"].startswith(last)


def test_warnings_stay_within_what_the_api_server_passes_on():
    *listed, last = replies.warning_lines([finding()] * 1000)
    assert 3000 < len("".join([*listed, last])) < 4096
    assert last.startswith(f"{1000 - len(listed)} more warnings")


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("größe", "größe"),
        ("a\nb", r"a\nb"),
        ("\x1b[2J\x9b", r"\x1b[2J\x9b"),
        ("a\u202eb", r"a\u202eb"),
    ],
)
def test_a_user_s_text_is_spelt_out(text, shown):
    assert replies.one_line(text) == shown


@given(st.text(), st.integers(1, 400))
def test_any_text_makes_one_bounded_printable_warning(text, times):
    text *= times
    line = replies.warning_lines([finding(text, ("metadata", "labels", text), text)])[0]
    assert line.isprintable()
    assert line.endswith("[some-rule]")
