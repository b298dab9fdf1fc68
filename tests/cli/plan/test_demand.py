import json

from tests.support.builders import manifest
from tests.support.command_line import raygate, stream

CONFIG = """
applications:
- name: chat
  import_path: chat:app
  deployments:
  - name: Model
    autoscaling_config: {min_replicas: 1, max_replicas: 4}
    ray_actor_options: {num_gpus: 0.5}
  - name: Router
"""
SERVICE = manifest(
    kind="RayService",
    spec={"serveConfigV2": CONFIG},
    cluster={"enableInTreeAutoscaling": True},
    head={"rayStartParams": {"num-cpus": "0"}},
    workerContainer={"resources": {"limits": {"cpu": "1500m", "nvidia.com/gpu": "1"}}},
)


def demand(obj):
    [plan] = json.loads(raygate("plan", "--format=json", "-", stdin=stream(obj)).stdout)["clusters"]
    return plan["demand"]


def test_a_services_demand_stands_beside_what_ray_will_count():
    figures = demand(SERVICE)
    assert (figures["min"], figures["max"]) == ({"CPU": 1, "GPU": 0.5}, {"CPU": 4, "GPU": 2})
    assert figures["capacity"] == {"now": {"CPU": 2, "GPU": 1}, "max": {"CPU": 6, "GPU": 3}}


def test_the_table_says_what_only_the_code_decides():
    rows = [
        line.split() for line in raygate("plan", "-", stdin=stream(SERVICE)).stdout.splitlines()
    ]
    assert ["chat/Model,", "each", "1", "4", "1", "0.5"] in rows
    assert ["chat/Router,", "each", *["in", "code"] * 4] in rows


def test_a_job_has_a_demand_only_if_its_driver_reserves_something():
    assert demand(manifest(kind="RayJob")) is None
    assert demand(manifest(kind="RayJob", job={"entrypointNumCpus": 2}))["min"] == {"CPU": 2}
