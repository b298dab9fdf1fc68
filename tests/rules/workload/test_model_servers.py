"""Edge cases of the rules on model servers, images and clean-up. tests/cases has the rest."""

import json

import pytest
import yaml

from tests.support.builders import findings
from tests.support.command_line import checked, raygate
from tests.support.shared import ROOT

EXAMPLE = ROOT / "examples/llm-service.yaml"
AUTOSCALED = {"cluster": {"enableInTreeAutoscaling": True}}
DECLARED = {"rayStartParams": {"resources": '"{\\"accelerator_type:L4\\": 1}"'}}
NO_MODELS = {"args": {"llm_configs": []}}
OLDER = "rayproject/ray-llm:2.49.2"
BUNDLES = {"bundles": [{"GPU": 1}] * 3}
SCALES_TO_4 = {"autoscaling_config": {"max_replicas": 4}}
ONE_PER_NODE = {"deployment_config": {"max_replicas_per_node": 1}}
TPU_SLICE = {
    "accelerator_type": "TPU-V6E",
    "accelerator_config": {"kind": "tpu", "topology": "2x2"},
}
SGLANG = {
    "server_cls": "ray.llm._internal.serve.engines.sglang:SGLangServer",
    "placement_group_config": {"placement_group_bundles": [{"GPU": 2}, {"GPU": 2}]},
}


def said(rule, example):
    return [f"{each.severity}: {each.message}" for each in findings(**example) if each.rule == rule]


def service(config, **more):
    return {"kind": "RayService", "spec": {"serveConfigV2": json.dumps(config)}, **more}


def llm(model, image="rayproject/ray-llm:2.52.0", gpus=4, application=None, **more):
    """Two workers."""
    args = {"llm_configs": [{"model_loading_config": {"model_id": "org/chat"}, **model}]}
    entry = {"import_path": "ray.serve.llm:build_openai_app", "args": args, **(application or {})}
    worker = {"image": image, "resources": {"limits": {"nvidia.com/gpu": gpus}}}
    fields = {"headContainer": {"image": image}, "workerContainer": worker}
    return service({"applications": [entry]}, **fields | {"worker": {"replicas": 2}} | more)


def parallel(tensor, pipeline=1):
    return {"engine_kwargs": {"tensor_parallel_size": tensor, "pipeline_parallel_size": pipeline}}


def on_l4(most):
    scaling = {"autoscaling_config": {"min_replicas": 1, "max_replicas": most}}
    return parallel(4) | {"accelerator_type": "L4", "deployment_config": scaling}


def head_runs(script):
    return {"headContainer": {"args": [script]}}


def claiming(name, **more):
    return {
        "workerPod": {"resourceClaims": [{"name": "device", "resourceClaimTemplateName": name}]},
        "workerContainer": {"resources": {"claims": [{"name": "device"}]}},
        **AUTOSCALED,
        **more,
    }


def importing(target, head=None, **application):
    config = {"applications": [{"import_path": target, **application}]}
    return service(config, headContainer={"workingDir": None, **(head or {})})


def under_uv(env, image="rayproject/ray:2.52.0"):
    job = {"entrypoint": "uv run train.py", "runtimeEnvYAML": json.dumps(env)}
    return {"kind": "RayJob", "job": job, "headContainer": {"image": image}}


def cleaning(strategy, **job):
    return {"kind": "RayJob", "job": {"deletionStrategy": strategy, **job}}


def submitting(script, **job):
    container = {"name": "submitter", "image": "a", "command": ["sh", "-c", script]}
    template = {"spec": {"restartPolicy": "Never", "containers": [container]}}
    return {"kind": "RayJob", "job": {"submitterPodTemplate": template, **job}}


def waiting(head, worker):
    def container(seconds):
        return {"env": [{"name": "RAY_gcs_rpc_server_reconnect_timeout_s", "value": str(seconds)}]}

    return {
        "cluster": {"gcsFaultToleranceOptions": {"redisAddress": "redis:6379"}},
        "headContainer": container(head),
        "workerContainer": container(worker),
    }


def grpc(**options):
    return service({"applications": [{"import_path": "a:b"}], "grpc_options": options})


TLS_ENV = [{"name": "RAY_USE_TLS", "value": "1"}, {"name": "RAY_TLS_CA_CERT", "value": "/tls/ca"}]
TLS = {"env": TLS_ENV, "volumeMounts": [{"name": "tls", "mountPath": "/tls"}]}
IN_IMAGE = {"env": TLS_ENV, "image": "example.com/app:1"}
OUTCOMES = {"onSuccess": {"policy": "DeleteCluster"}, "onFailure": {"policy": "DeleteCluster"}}
OWN_HOME = {"securityContext": {"fsGroup": 100}, "env": [{"name": "HOME", "value": "/tmp"}]}
GIVES_A_HOME = {"defaults": {"pod": OWN_HOME}}
UNKNOWN = {"image": "example.com/app:1", "cluster": {"rayVersion": None}}

# For each rule: an example, and words of its one finding, or None where it must be quiet.
CASES = {
    "llm-config-invalid": [
        (llm({"tensor_parallel_size": 2}), "error: applications[0].args.llm_configs[0].tensor"),
        (llm({"engine_kwargs": {"max-model-len": 9}}), "command line"),
        (llm({"resources_per_bundle": {"GPU": 1}}), "error"),
        (llm({"resources_per_bundle": {"GPU": 1}}, "rayproject/ray-llm:2.50.0"), None),
        (llm({"resources_per_bundle": {"GPU": 1}}, "example.com/app:1"), "warning"),
        (llm({"resources_per_bundle": {"GPU": 1}}, **UNKNOWN), None),
        (llm({"accelerator_type": "RTX3090"}, **UNKNOWN), "warning"),
        (llm({"accelerator_type": "$GPU"}), "warning"),
        (llm({"accelerator_type": "Z900"}, "rayproject/ray-llm:2.99.0"), "warning"),
        (llm({}, "rayproject/ray:2.40.0"), "builder that Ray 2.40 does not have"),
        (llm({}, application={"args": {"llm_configs": ["models/chat.yaml"]}}), None),
        (llm({"accelerator_type": "AMD-Instinct-MI300X-OAM"}), None),
        (llm({}, application=NO_MODELS), "error"),
        (llm(SGLANG, "rayproject/ray-llm:2.56.0"), None),
        (llm(parallel("2")), "error"),
        (llm(parallel("3") | {"placement_group_config": BUNDLES}), "warning"),
        (llm(ONE_PER_NODE), "cannot be combined"),
        (llm(ONE_PER_NODE | TPU_SLICE, "rayproject/ray-llm:2.60.0"), None),
        (llm({"deployment_config": SCALES_TO_4 | {"num_replicas": 2}}), "cannot be a number"),
        (llm({"lora_config": {"dynamic_lora_loading_path": "/mnt/a"}}), "cloud storage"),
        (llm({}, "rayproject/ray-llm:2.50.0", application=NO_MODELS), "warning"),
    ],
    "replica-does-not-fit": [
        (llm(parallel(8)), None),
        (llm(parallel(8), OLDER), "asks for 8 GPU on one pod"),
        (llm(parallel(4, 2), OLDER), None),
        (llm({"placement_group_config": BUNDLES | {"strategy": "STRICT_PACK"}}, gpus=2), "3 GPU"),
        (llm({"server_cls": "my.Server"}, gpus=0), None),
        (llm(parallel(2), gpus=0), "makes a bundle that asks for 1 GPU"),
    ],
    "replicas-exceed-cluster": [
        (llm(parallel(4, 2)), None),
        (
            llm(
                parallel(4),
                application={"deployments": [{"name": "LLMServer:org--chat", "num_replicas": 3}]},
            ),
            "needs 3 replicas of 4 GPU",
        ),
        (llm(parallel(4, 3)), "needs 1 replica of 12 GPU in 12 bundles"),
        (llm({"placement_group_config": BUNDLES | {"strategy": "SPREAD"}}), None),
        (llm({"placement_group_config": BUNDLES | {"strategy": "STRICT_SPREAD"}}), "3 separate"),
        (llm(parallel(4) | {"deployment_config": {"num_replicas": 3}}), "room for 2"),
        (llm(parallel(4) | {"deployment_config": {"num_replicas": 3}}, OLDER), None),
        (
            llm(
                parallel(4) | {"deployment_config": {"num_replicas": 3}},
                application={"deployments": [{"name": "LLMServer:org--chat", "num_replicas": 1}]},
            ),
            None,
        ),
    ],
    "accelerator-type-unseen": [
        (llm(on_l4(2), **AUTOSCALED), None),
        (llm(on_l4(3), **AUTOSCALED), "it stops at 2 replicas"),
        (llm(on_l4(3), worker=DECLARED, **AUTOSCALED), None),
        (llm(on_l4(3)), None),
        (llm(on_l4(3) | {"accelerator_type": "l4"}, **AUTOSCALED), None),
    ],
    "accelerator-unseen": [
        (claiming("h100x8"), "gives GPUs"),
        (claiming("rdma"), None),
        (
            claiming("big", policy={"resourceClaims": {"big": {"nvidia.com/gpu": "8"}}}),
            "gives GPUs",
        ),
        (claiming("one-gpu", worker={"maxReplicas": 1}), None),
    ],
    "image-lacks-ray": [
        ({"workerContainer": {"image": "vllm/vllm-openai:v0.17.1"}}, None),
        ({"workerContainer": {"image": "docker.io/library/python:3.12"}}, "no `ray` command"),
        ({"workerContainer": {"image": "example.com/python:3.12"}}, None),
        ({"workerContainer": {"image": "python", "args": ["pip install ray"]}}, "init container"),
    ],
    "image-lacks-module": [
        (importing("shop.api:app"), "imports shop"),
        (importing("ray.serve.llm:build_openai_app"), "needs vLLM"),
        (importing("ray.serve.tests.pizza:app"), None),
        (importing("shop:app", runtime_env={"pip": ["shop"]}), None),
        (importing("shop:app", {"volumeMounts": [{"name": "a", "mountPath": "/code"}]}), None),
        (importing("shop:app", {"image": "example.com/shop:1"}), None),
    ],
    "image-needs-its-user": [
        ({"headContainer": {"securityContext": {"runAsUser": 7}}}, "is 7"),
        ({"headContainer": {"securityContext": {"runAsUser": 0}}}, None),
        ({"headContainer": {"securityContext": {"runAsUser": 7}}, "policy": GIVES_A_HOME}, None),
        ({"headContainer": {"securityContext": {"runAsUser": 7}, "image": "example.com/a"}}, None),
    ],
    "command-needs-ray": [
        (head_runs("pip install a && ray job submit -- python a.py"), "`ray job submit`"),
        (head_runs("until ray health-check; do sleep 1; done"), "`ray health-check`"),
        (head_runs("(sleep 30; serve deploy a.yaml) & true"), None),
        (head_runs("ray job submit --address http://other:8265 -- true"), None),
        ({"workerContainer": {"args": ["ray status"]}}, None),
    ],
    "uv-run-with-packages": [
        (under_uv({"uv": ["a"]}), "uv cannot be combined"),
        (under_uv({"pip": ["a"]}, "rayproject/ray:2.46.0"), None),
        (under_uv({"pip": ["a"], "env_vars": {"RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}}), None),
    ],
    "deletion-misses-deadline": [
        (cleaning(OUTCOMES, activeDeadlineSeconds=60), "does not apply"),
        (cleaning(OUTCOMES), None),
    ],
    "submitter-lacks-job-id": [
        (submitting("ray job submit --submission-id mine -- true"), "another ID"),
        (submitting("ray job submit --submission-id mine -- true", jobId="mine"), None),
        (submitting("./submit.sh"), None),
    ],
    "workers-give-up-with-head": [(waiting(900, 600), "exit with it"), (waiting(20, 300), None)],
    "worker-ports-too-few": [
        ({"worker": {"rayStartParams": {"worker-port-list": "10002,10003"}}}, None),
        ({"worker": {"rayStartParams": {"max-worker-port": "10004", "num-cpus": "4"}}}, "3 ports"),
    ],
    "tls-files-missing": [
        ({"headContainer": TLS, "workerContainer": IN_IMAGE}, "RAY_TLS_CA_CERT points"),
        ({"headContainer": IN_IMAGE, "workerContainer": IN_IMAGE}, None),
        (
            {
                "headContainer": TLS,
                "workerContainer": TLS,
                "cluster": {"enableInTreeAutoscaling": True, "autoscalerOptions": {"env": TLS_ENV}},
            },
            "nothing mounted",
        ),
    ],
    "serve-port-invalid": [
        (grpc(grpc_servicer_functions=["a.add"]), "warning: leaves Serve's gRPC port, 9000"),
        (grpc(port=9000), None),
    ],
}


@pytest.mark.parametrize(
    ("rule", "example", "words"),
    [
        pytest.param(rule, *case, id=f"{rule}-{number}")
        for rule, cases in CASES.items()
        for number, case in enumerate(cases)
    ],
)
def test_a_case(rule, example, words):
    found = said(rule, example)
    assert [bool(words) and words in each for each in found] == [True] * bool(words), found


def test_the_example_is_clean_and_plan_shows_its_demand():
    assert checked(EXAMPLE)["findings"] == []
    (plan,) = json.loads(raygate("plan", "--format=json", EXAMPLE).stdout)["clusters"]
    assert plan["demand"]["needs"] == [
        {
            "name": "chat/qwen",
            "replicas": {"min": 1, "max": 4},
            "replicaResources": {"CPU": 1, "GPU": 2},
            "bundles": 2,
            "acceleratorTypes": ["L4"],
        }
    ]
    assert plan["demand"]["max"]["GPU"] == plan["demand"]["capacity"]["max"]["GPU"] == 8


@pytest.mark.parametrize(
    ("name", "bundle", "grows"),
    [
        ("accelerator-type-from-zero", {"GPU": 1, "accelerator_type:T4": 0.001}, False),
        ("ok-accelerator-type-declared", {"GPU": 1, "accelerator_type:T4": 0.001}, True),
        ("dra-gpu-unseen-by-autoscaler", {"GPU": 1}, False),
        ("ok-dra-gpu-declared", {"GPU": 1}, True),
    ],
)
def test_rays_autoscaler_adds_a_pod_only_where_raygate_is_quiet(name, bundle, grows):
    from ray.autoscaler._private import resource_demand_scheduler as scheduler
    from ray.autoscaler._private.kuberay import autoscaling_config

    case = ROOT / f"tests/cases/{name}.yaml"
    spec = yaml.safe_load(case.read_text())["spec"]
    cluster = {
        "metadata": {"name": "a", "namespace": "a"},
        "spec": spec.get("rayClusterConfig", spec),
    }
    config = autoscaling_config._derive_autoscaling_config_from_ray_cr(cluster)

    def score(*args):
        return scheduler._default_utilization_scorer(*args, node_availability_summary=None)

    head = config["head_node_type"]
    added, _ = scheduler.get_nodes_for(
        config["available_node_types"], {head: 1}, head, 9, [bundle], score
    )
    is_quiet = not any("unseen" in each["rule"] for each in checked(case)["findings"])
    assert bool(added) == is_quiet == grows
