import pytest

from tests.support.world import operator_deployment
from webhook.diagnosis.operator import Operator


def operator(*args, **container):
    deployment = operator_deployment(*args, config_map="settings")
    deployment["spec"]["template"]["spec"]["containers"][0] |= container
    return Operator.run_by(deployment)


@pytest.mark.parametrize(
    ("image", "release"),
    [
        ("mirror.example.com:5000/ray/op:v1.4.2@sha256:00", (1, 4)),
        ("mirror.example.com:5000/ray/op", None),
        ("kuberay/operator:nightly", None),
    ],
)
def test_the_release_is_that_of_the_image_s_tag(image, release):
    assert operator(image=image).release == release


@pytest.mark.parametrize(
    ("args", "mount", "source"),
    [
        (["--config=/etc/a/c.yaml"], {"mountPath": "/etc/a/"}, ("settings", "c.yaml")),
        (["-config", "/c.yaml"], {"mountPath": "/c.yaml", "subPath": "key"}, ("settings", "key")),
        (["--config=/in/the/image.yaml"], {"mountPath": "/etc/a"}, None),
        ([], {"mountPath": "/etc/a"}, None),
    ],
)
def test_its_configuration_is_found_through_the_mounts(args, mount, source):
    assert operator(*args, volumeMounts=[{"name": "config", **mount}]).config_source == source
