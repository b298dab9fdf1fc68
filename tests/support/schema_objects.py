"""A valid object of each kind, and seeded corruptions of them."""

import random

from tests.support.variations import places, vary, with_value
from webhook.ray.schema.shapes import KINDS, shape_of

_SCALARS = {
    "string": ["a", "b", "TCP"],
    "integer": [0, 1, -1, 2**31 - 1, 2**31],
    "number": [0.5, 1],
    "boolean": [True, False],
    "int-or-string": [1, "1", "500m", "2GB", "1e1.5", "-1", "1K", "", ".5", "1\n"],
}
_JUNK = [None, None, True, 7, 1.0, 0.5, 2**63, "", "7", "true", [], [None], ["a"], {}, {"a": 1}]


def template():
    container = {
        "name": "ray",
        "image": "rayproject/ray:2.52.0",
        "env": [{"name": "A", "value": "1"}],
        "ports": [{"containerPort": 6379}],
        "resources": {"limits": {"cpu": 1, "memory": "2Gi"}},
    }
    return {"metadata": {"labels": {"a": "b"}}, "spec": {"containers": [container]}}


def valid(kind="RayCluster"):
    cluster = {
        "autoscalerOptions": {"upscalingMode": "Default"},
        "headGroupSpec": {"rayStartParams": {"num-cpus": "0"}, "template": template()},
        "workerGroupSpecs": [{"groupName": "cpu", "template": template()}],
    }
    job = {"entrypoint": "true", "rayClusterSpec": cluster}
    spec = {
        "RayCluster": cluster,
        "RayJob": job,
        "RayService": {"rayClusterConfig": cluster},
        "RayCronJob": {"schedule": "@daily", "jobTemplate": job},
    }[kind]
    return {"apiVersion": "ray.io/v1", "kind": kind, "metadata": {"name": "demo"}, "spec": spec}


def corrupted(seed):
    rng = random.Random(seed)
    kind = rng.choice(KINDS)
    obj, shape = valid(kind), shape_of(kind)

    def scalar(name, leaf):
        return "k" if name.endswith(" key") else rng.choice(leaf.enum or _SCALARS[leaf.type])

    for _ in range(rng.randint(1, 4)):
        obj = vary(obj, shape, rng, scalar, root=("spec",))
    if rng.random() < 0.5:
        path = rng.choice([path for path, _, _ in places(obj, shape) if path[:1] == ("spec",)])
        obj = with_value(obj, path, rng.choice(_JUNK))
    return obj
