"""The expected values are those of pods that KubeRay 1.7.0 made."""

import pytest

from tests.support.views import cluster_of
from webhook.ray.pods.build import build_pod
from webhook.ray.start.command import start_command

PORTS = "--dashboard-agent-listen-port=52365", "--metrics-export-port=8080"
ALWAYS = {"--address=demo-head-svc.default.svc.cluster.local:6379", "--block", *PORTS}


def test_the_heads_command():
    assert start_command(cluster_of(cluster={"enableInTreeAutoscaling": True}).head) == (
        "ray start --head --block --dashboard-agent-listen-port=52365 --dashboard-host=0.0.0.0"
        " --memory=4294967296 --metrics-export-port=8080 --no-monitor --num-cpus=2"
    )


FLAGS = {
    "nothing to derive from": ({}, {}, ""),
    "limits are rounded up": ({}, {"cpu": "100m", "memory": "1k"}, "--memory=1000 --num-cpus=1"),
    "a parameter beats a limit": ({"num-cpus": "0"}, {"cpu": 2}, "--num-cpus=0"),
    "booleans": (
        {"a": "True", "b": "false", "block": "false", "log-color": "false"},
        {},
        "--a --log-color=false",
    ),
    "the first GPU by key": ({}, {"b.com/gpu": 2, "a.com/gpu": 0, "c/gpu": 3}, "--num-gpus=2"),
    "a MIG slice": ({}, {"nvidia.com/mig-1g.5gb": 1}, "--num-gpus=1"),
    "an accelerator joins the resources": (
        {"resources": "'{\"A\": 1}'"},
        {"aws.amazon.com/neuroncore": 2},
        '--resources=\'{"A":1,"neuron_cores":2}\'',
    ),
    "unreadable resources hide every accelerator": (
        {"resources": '"{\\"A\\":1}"'},
        {"nvidia.com/gpu": 2},
        '--resources="{\\"A\\":1}"',
    ),
    "a null does not": (
        {"resources": "'{\"A\":null}'"},
        {"nvidia.com/gpu": 2},
        "--num-gpus=2 --resources='{\"A\":null}'",
    ),
}


def own_flags(**example):
    words = start_command(cluster_of(**example).workers[0]).split()[2:]
    assert ALWAYS.issubset(words)
    return " ".join(word for word in words if word not in ALWAYS)


@pytest.mark.parametrize(("params", "limits", "flags"), FLAGS.values(), ids=FLAGS)
def test_flags(params, limits, flags):
    resources = {"resources": {"limits": {"cpu": None, "memory": None} | limits}}
    assert own_flags(worker={"rayStartParams": params}, workerContainer=resources) == flags


def test_a_groups_resources_and_labels_become_flags():
    resources = {"CPU": "1500m", "memory": "1Gi", "GPU": "1", "disk": "0.5"}
    assert own_flags(worker={"resources": resources, "labels": {"b": "1", "a": "2"}}) == (
        "--labels=a=2,b=1 --memory=1073741824 --num-cpus=2 --num-gpus=1"
        " --resources='{\"disk\":0.5}'"
    )


OVERWRITE = {"annotations": {"ray.io/overwrite-container-cmd": "True"}}


@pytest.mark.parametrize(
    ("own", "metadata", "kept"),
    [
        ({"command": ["echo"], "args": ["a"]}, {}, False),
        ({"command": ["ray"], "args": ["start"]}, {}, False),
        ({"command": ["sh", "-c"], "args": ["ray start --head"]}, {}, True),
        ({"command": ["echo"], "args": ["a"]}, OVERWRITE, True),
    ],
)
def test_an_authors_command_is_kept_or_goes_first(own, metadata, kept):
    container = build_pod(cluster_of(metadata=metadata, headContainer=own).head)["spec"][
        "containers"
    ][0]
    if kept:
        assert own.items() <= container.items()
    else:
        assert container["command"] == ["/bin/bash", "-c", "--"]
        assert container["args"][0].split()[:4] == [*own["command"], *own["args"], "&&", "ulimit"]
