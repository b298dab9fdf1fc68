import pytest

from webhook.ray.start.images import parse_image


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
