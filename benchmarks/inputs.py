"""Clusters as people write them: a head and two groups. No two are alike."""

import secrets
from itertools import count

_numbers = count(1)


def _template(number, role, variables, **container):
    memory = f"{4096 + number}Mi"
    ray = {
        "name": f"ray-{role}",
        "image": "rayproject/ray:2.52.0",
        "env": [{"name": f"SETTING_{n}", "value": f"{number}-{n}"} for n in range(variables)],
        "resources": {
            "limits": {"cpu": "4", "memory": memory},
            "requests": {"cpu": f"{1000 + number % 2999}m", "memory": memory},
        },
        "volumeMounts": [{"name": "ray-logs", "mountPath": "/tmp/ray"}],
        **container,
    }
    return {
        "metadata": {"labels": {"run": f"r{number}"}},
        "spec": {"containers": [ray], "volumes": [{"name": "ray-logs", "emptyDir": {}}]},
    }


def cluster(groups=2, variables=2, autoscaling=True):
    number = next(_numbers)
    ports = {"gcs-server": 6379, "dashboard": 8265, "client": 10001}
    declared = [{"name": name, "containerPort": port} for name, port in ports.items()]
    return {
        "apiVersion": "ray.io/v1",
        "kind": "RayCluster",
        "metadata": {"name": f"c{number}", "namespace": "default"},
        "spec": {
            "rayVersion": "2.52.0",
            "enableInTreeAutoscaling": autoscaling,
            "headGroupSpec": {
                "rayStartParams": {"num-cpus": "0"},
                "template": _template(number, "head", variables, ports=declared),
            },
            "workerGroupSpecs": [
                {
                    "groupName": f"g{number}x{index}",
                    "replicas": 2,
                    "minReplicas": 2,
                    "maxReplicas": 2 + number % 50,
                    "rayStartParams": {},
                    "template": _template(number, "worker", variables),
                }
                for index in range(groups)
            ],
        },
    }


def bulky(size):
    """Padded to about this many bytes with random text, which does not compress."""
    written = cluster()
    (ray,) = written["spec"]["headGroupSpec"]["template"]["spec"]["containers"]
    for number in range(size // 20_000):
        ray["env"].append({"name": f"BLOB_{number}", "value": secrets.token_urlsafe(15_000)})
    return written


GANGED = {"scheduler": {"default": "koordinator", "koordinator": {"via": "annotations"}}}
