"""Our model of `ray start` and of the autoscaler, against real bash and Ray's own code.

Only Ray's parsers run here; no Ray process is started.
"""

import json
import random
import subprocess
from collections import Counter
from copy import deepcopy

import click
import pytest
import ray
from ray.autoscaler._private.kuberay.autoscaling_config import (
    _derive_autoscaling_config_from_ray_cr as derive,
)
from ray.scripts.scripts import start

from tests.support.builders import admit, manifest
from webhook.admission import stored_cluster
from webhook.policy import Settings
from webhook.ray.autoscaler.config import autoscaler_config
from webhook.ray.start.command import start_command
from webhook.ray.start.options import NEWEST, options_of

IMAGE = {"image": f"rayproject/ray:{ray.__version__}"}
NUMBERS = ["0", "1", "2", "2", "0.5", "1.0", "500m", "1Gi", "", " 1", "1_0", "+1", "true", "False"]
JSON = [
    *("""'{"A": 1}'""", '"{\\"A\\": 1}"', '{"A": 1}', '{"A":1}', '{"A":1,"B":2}', "'{}'", "{}", ""),
    *(
        """'{"A": 0.5}'""",
        """'{"A": 1.0}'""",
        """'{"A": 1}' """,
        "'[1]'",
        """'{"A": 1}""",
        "'{A: 1}'",
    ),
]
TEXTS = ["a", "a b", "'a b'", '"a b"', "a\\ b", "it's", "true", "false", "auto", "a(b", "é", ""]
PARAMS = {
    **dict.fromkeys(["num-cpus", "num-gpus", "memory", "num_cpus", "numcpus"], NUMBERS),
    **dict.fromkeys(["resources", "system-config"], JSON),
    **dict.fromkeys(["node-name", "log-color", "log-style", "include-dashboard"], TEXTS),
    **dict.fromkeys(["no-redirect-output", "storage", "verbose"], TEXTS),
}
PARSER_RULES = ("start-option-unknown", "start-value-invalid", "start-quoting")


def current_ray(**example):
    cluster = {"rayVersion": ray.__version__, "authOptions": {"mode": "token"}}
    worker = example.pop("workerContainer", {}) | IMAGE
    return manifest(
        cluster=cluster | example.pop("cluster", {}),
        headContainer=IMAGE,
        workerContainer=worker,
        **example,
    )


def ray_start_refuses(command):
    script = f"ray() {{ printf '%s\\0' \"$@\"; }}; {command}"
    shell = subprocess.run(["bash", "-c", script], capture_output=True, text=True)
    if shell.returncode:
        return True
    try:
        options = start.make_context("start", shell.stdout.split("\0")[1:-1]).params
        return not isinstance(json.loads(options["resources"]), dict)
    except (click.UsageError, ValueError):
        return True


def test_the_table_has_the_options_of_the_installed_ray():
    flags = {flag[2:] for param in start.params for flag in param.opts if flag.startswith("--")}
    assert ".".join(map(str, NEWEST)) == ray.__version__
    assert options_of(NEWEST).keys() == flags


def test_we_deny_only_what_ray_start_refuses_and_miss_nothing_that_it_does():
    rng, outcomes = random.Random(1), Counter()
    for _ in range(500):
        params = {key: rng.choice(PARAMS[key]) for key in rng.sample(sorted(PARAMS), 2)}
        obj, found = admit(current_ray(head={"rayStartParams": params}))
        severities = {each.severity for each in found if each.rule in PARSER_RULES}
        refused = ray_start_refuses(start_command(stored_cluster(obj, Settings()).head))
        assert refused or "error" not in severities, params
        assert severities or not refused, params
        outcomes[refused, "error" in severities] += 1
    assert outcomes[False, False] > 30
    assert outcomes[True, True] > 10 * outcomes[True, False]


def autoscaled(rng):
    def some(**choices):
        return {key: rng.choice(values) for key, values in choices.items() if rng.random() < 0.3}

    amounts = {"cpu": ["1", "1500m"], "memory": ["1Gi", "1G"], "nvidia.com/gpu": ["0", "2"]}
    amounts |= {"google.com/tpu": ["4"], "amd.com/gpu": ["1"], "nvidia.com/gpu.shared": ["1"]}
    limits = {"cpu": rng.choice([None, "2", "2"])} | some(**amounts)
    worker = some(numOfHosts=[1, 4], minReplicas=[0, 1], idleTimeoutSeconds=[0, 30])
    if rng.random() < 0.3:
        worker["resources"] = some(CPU=["1", "500m"], GPU=["1"], cpu=["3"], A=["0.5", "x", "-1"])
    else:
        whole = ["1", "1", "2", *NUMBERS]
        worker["rayStartParams"] = some(resources=JSON, **{"num-cpus": whole, "num-gpus": whole})
    selector = {
        "cloud.google.com/gke-tpu-accelerator": ["tpu-v4-podslice", "tpu-v6e-slice", "tpu-v9"],
        "cloud.google.com/gke-tpu-topology": ["2x2x4", "2x2", "large"],
    }
    options = some(
        idleTimeoutSeconds=[0, 90], upscalingMode=["Default", "Aggressive", "Conservative"]
    )
    return current_ray(
        metadata={"namespace": "default"},
        cluster={"enableInTreeAutoscaling": True, "autoscalerOptions": options | {"version": "v2"}},
        worker=worker,
        workerPod={"nodeSelector": {key: rng.choice(each) for key, each in selector.items()}},
        workerContainer={"resources": {"limits": limits, "requests": some(cpu=["1"])}},
    )


def test_the_autoscaler_crashes_exactly_where_we_say_and_else_has_the_config_that_we_plan():
    rng, outcomes = random.Random(2), Counter()
    for _ in range(400):
        obj, found = admit(autoscaled(rng))
        cluster = stored_cluster(obj, Settings())
        errors = {each.rule for each in found if each.severity == "error"}
        try:
            # The API server sorts keys, and Ray takes the first GPU that it meets.
            theirs = derive(json.loads(json.dumps(cluster.resource.obj, sort_keys=True)))
        except Exception:
            assert errors, obj
            outcomes["crashes"] += 1
            continue
        assert "autoscaler-cannot-read" not in errors, obj
        outcomes["runs"] += 1
        ours = autoscaler_config(cluster)
        assert ours.upscaling_speed == theirs["upscaling_speed"]
        assert ours.idle_timeout_seconds == pytest.approx(theirs["idle_timeout_minutes"] * 60)
        for name, node in theirs["available_node_types"].items():
            idle = node.get("idle_timeout_s", ours.idle_timeout_seconds)
            expected = (node["min_workers"], node["max_workers"], idle, node["resources"])
            assert ours.node_types[name] == expected, obj
    assert min(outcomes["crashes"], outcomes["runs"]) > 80


def test_our_default_mends_the_crash_on_a_cluster_without_workers():
    written = current_ray(
        metadata={"namespace": "default"}, cluster={"enableInTreeAutoscaling": True}
    )
    del written["spec"]["workerGroupSpecs"]
    with pytest.raises(KeyError):
        derive(deepcopy(written))
    assert list(derive(admit(written)[0])["available_node_types"]) == ["headgroup"]
