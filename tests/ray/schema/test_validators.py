import pytest

from tests.support.schema_objects import template
from tests.support.variations import with_value
from webhook.ray.schema import well_typed_pod

RAY = ("spec", "containers", 0)


@pytest.mark.parametrize(
    ("path", "value", "expected"),
    [
        (("metadata", "creationTimestamp"), None, True),
        ((*RAY, "livenessProbe"), {"grpc": {"port": 1, "service": None}}, True),
        ((*RAY, "env"), [{"name": "A"}, {"name": "A"}], True),
        ((*RAY, "resources"), {"limits": {"cpu": 0.5}}, True),
        (("spec", "fieldOfTheFuture"), [None], True),
        (("metadata", "labels"), None, False),
        (("metadata", "labels"), {"a": 1}, False),
        (("spec", "containers"), [], False),
        (("spec", "volumes"), [{}], False),
        ((*RAY, "env"), "A=1", False),
        (("spec",), [], False),
    ],
    ids=str,
)
def test_a_pod_is_well_typed_if_it_is_safe_to_edit(path, value, expected):
    assert well_typed_pod(with_value(template(), path, value)) is expected
