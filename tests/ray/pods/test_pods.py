"""The expected values are those of pods that KubeRay 1.7.0 made."""

from copy import deepcopy

import pytest

from tests.support.views import cluster_of
from webhook.base.objects import named
from webhook.ray.pods.build import build_pod

AUTOSCALING = {"enableInTreeAutoscaling": True}
TOKEN = {"authOptions": {"mode": "token"}}
HISTORY = {"historyServerOptions": {"collectorOptions": {"image": "collector:v1"}}}
HEAD_HOST = "demo-head-svc.default.svc.cluster.local"


def pods(**example):
    return [build_pod(group) for group in cluster_of(**example).groups]


def ray(pod):
    return pod["spec"]["containers"][0]


def env(container):
    return {each["name"]: each.get("value", each.get("valueFrom")) for each in container["env"]}


def names(entries):
    return [entry["name"] for entry in entries]


def mounts(container):
    return {mount["mountPath"]: mount["name"] for mount in container.get("volumeMounts", ())}


def test_the_template_is_not_changed():
    cluster = cluster_of(
        cluster=AUTOSCALING | TOKEN | HISTORY | {"tlsOptions": {"enabled": True}},
        workerPod={"initContainers": [{"name": "own", "env": []}], "volumes": []},
        workerContainer={"env": [], "ports": [], "volumeMounts": []},
    )
    before = deepcopy(cluster.spec)
    first = [deepcopy(build_pod(group)) for group in cluster.groups]
    assert cluster.spec == before
    assert [build_pod(group) for group in cluster.groups] == first


def test_an_author_may_override_any_label_but_the_three_that_place_the_pod():
    own = {"ray.io/cluster": "x", "ray.io/group": "x", "app.kubernetes.io/name": "x", "tier": "x"}
    _, worker = pods(worker={"template": {"metadata": {"labels": own}}, "labels": {"tier": "y"}})
    assert worker["metadata"]["labels"] == {
        "ray.io/cluster": "demo",
        "ray.io/group": "workers",
        "ray.io/node-type": "worker",
        "ray.io/identifier": "demo-worker",
        "ray.io/is-ray-node": "yes",
        "ray.io/worker-group-replica-index": "0",
        "app.kubernetes.io/name": "x",
        "app.kubernetes.io/created-by": "kuberay-operator",
        "tier": "y",
    }


def test_names_are_cut_and_lower_cased():
    head, worker = pods(metadata={"name": "a" * 45}, worker={"groupName": "GPU-group"})
    assert head["metadata"]["generateName"] == "a" * 45 + "-head-"
    assert worker["metadata"]["generateName"] == "a" * 45 + "-gpu--worker-"


def test_workers_wait_for_the_head_on_its_own_port():
    head, worker = pods(
        head={"rayStartParams": {"port": "6380"}}, workerPod={"initContainers": [{"name": "own"}]}
    )
    own, wait = worker["spec"]["initContainers"]
    assert f"ray health-check --address {HEAD_HOST}:6380" in wait["args"][0]
    assert env(own) == env(wait) == {"FQ_RAY_IP": HEAD_HOST, "RAY_IP": "demo-head-svc"}
    assert env(ray(worker))["RAY_ADDRESS"] == f"{HEAD_HOST}:6380"
    assert env(ray(head))["RAY_ADDRESS"] == "127.0.0.1:6380"
    assert "initContainers" not in head["spec"]


@pytest.mark.parametrize(
    ("example", "volumes"),
    [
        ({}, [{"medium": "Memory", "sizeLimit": "4Gi"}]),
        (
            {"headContainer": {"resources": {"limits": None, "requests": {"memory": "1Gi"}}}},
            [{"medium": "Memory", "sizeLimit": "1Gi"}],
        ),
        ({"headContainer": {"resources": None}}, [{"medium": "Memory"}]),
        ({"head": {"rayStartParams": {"plasma-directory": "/data"}}}, []),
        ({"headContainer": {"volumeMounts": [{"name": "own", "mountPath": "/dev/shm"}]}}, []),
    ],
)
def test_shared_memory(example, volumes):
    head, _ = pods(**example)
    assert [volume["emptyDir"] for volume in head["spec"].get("volumes", ())] == volumes


@pytest.mark.parametrize(
    ("version", "switch", "restart_policy"),
    [(None, None, None), ("v1", "false", None), ("v2", "true", "Never")],
)
def test_autoscaling(version, switch, restart_policy):
    options = {"version": version} if version else {}
    head, worker = pods(cluster=AUTOSCALING | {"autoscalerOptions": options})
    assert names(head["spec"]["containers"]) == ["ray-head", "autoscaler"]
    assert names(worker["spec"]["containers"]) == ["ray-worker"]
    assert head["spec"]["serviceAccountName"] == "demo"
    assert [mounts(each)["/tmp/ray"] for each in head["spec"]["containers"]] == ["ray-logs"] * 2
    assert env(ray(head)).get("RAY_enable_autoscaler_v2") == switch
    assert {pod["spec"].get("restartPolicy") for pod in (head, worker)} == {restart_policy}


def test_autoscaler_options_replace_some_fields_and_extend_others():
    options = {"image": "own", "resources": {}, "args": [], "env": [{"name": "X", "value": "1"}]}
    head, _ = pods(cluster=AUTOSCALING | {"autoscalerOptions": options})
    sidecar = head["spec"]["containers"][1]
    assert (sidecar["image"], sidecar["resources"]) == ("own", {})
    assert sidecar["args"][0].startswith("ray kuberay-autoscaler")
    assert {"KUBERAY_CRD_VER": "v1", "X": "1"}.items() <= env(sidecar).items()


@pytest.mark.parametrize(("given", "secret"), [({}, "demo"), ({"secretName": "own"}, "own")])
def test_every_container_that_talks_to_ray_gets_the_token(given, secret):
    options = {"authOptions": {"mode": "token", **given}}
    head, worker = pods(cluster=AUTOSCALING | HISTORY | options)
    for container in (*head["spec"]["containers"], ray(worker), *worker["spec"]["initContainers"]):
        assert env(container)["RAY_AUTH_MODE"] == "token"
        reference = env(container)["RAY_AUTH_TOKEN"]["secretKeyRef"]
        assert reference == {"name": secret, "key": "auth_token"}


def test_a_mount_at_the_certificates_path_is_kept():
    own = {"volumeMounts": [{"name": "own", "mountPath": "/etc/ray/tls"}]}
    head, worker = pods(cluster={"tlsOptions": {"enabled": True}}, headContainer=own)
    assert names(ray(head)["volumeMounts"]) == ["own", "shared-mem"]
    assert mounts(ray(worker))["/etc/ray/tls"] == "ray-tls"


def test_redis_settings_go_to_the_head_and_patience_to_the_workers():
    password = {"valueFrom": {"secretKeyRef": {"name": "redis", "key": "password"}}}
    options = {"redisAddress": "redis:6379", "redisPassword": password}
    head, worker = pods(metadata={"uid": "u-1"}, cluster={"gcsFaultToleranceOptions": options})
    assert {
        "RAY_REDIS_ADDRESS": "redis:6379",
        "RAY_external_storage_namespace": "u-1",
        "REDIS_PASSWORD": password["valueFrom"],
    }.items() <= env(ray(head)).items()
    assert "--redis-password=$REDIS_PASSWORD" in ray(head)["args"][0]
    assert head["metadata"]["annotations"]["ray.io/ft-enabled"] == "true"
    assert env(ray(worker))["RAY_gcs_rpc_server_reconnect_timeout_s"] == "600"
    assert "REDIS_PASSWORD" not in env(ray(worker))


def test_the_history_collector_knows_its_place():
    head, worker = pods(kind="RayJob", cluster=HISTORY)
    on_head, on_worker = (env(pod["spec"]["containers"][1]) for pod in (head, worker))
    assert (on_head["RAY_ROLE"], on_worker["RAY_ROLE"]) == ("Head", "Worker")
    assert (on_head["OWNER_KIND"], on_head["OWNER_NAME"]) == ("RayJob", "demo")
    assert on_head.keys() - on_worker.keys() == {"RAY_DASHBOARD_ADDRESS"}
    assert env(ray(worker))["RAY_enable_ray_event"] == "true"


def test_a_sidecar_mode_job_has_its_submitter_on_the_head():
    head, _ = pods(kind="RayJob", job={"submissionMode": "SidecarMode"}, cluster=AUTOSCALING)
    assert names(head["spec"]["containers"]) == ["ray-head", "ray-job-submitter", "autoscaler"]
    assert head["spec"]["restartPolicy"] == "Never"


@pytest.mark.parametrize(
    ("version", "port", "probed"),
    [("2.53", "1234", 1234), ("2.61.0", "+1234", 1234), ("2.61.0", "$PORT", 52365)],
)
def test_recent_ray_is_probed_over_http(version, port, probed):
    params = {"rayStartParams": {"dashboard-agent-listen-port": port}}
    head, _ = pods(cluster={"rayVersion": version}, head=params)
    assert ray(head)["readinessProbe"]["httpGet"] == {"path": "/api/healthz", "port": probed}


def test_older_ray_is_probed_with_wget_and_an_authors_probe_is_kept():
    own = {"tcpSocket": {"port": 1}}
    head, worker = pods(workerContainer={"livenessProbe": own})
    assert "8265/api/gcs_healthz" in ray(head)["livenessProbe"]["exec"]["command"][2]
    assert "gcs_healthz" not in ray(worker)["readinessProbe"]["exec"]["command"][2]
    assert ray(worker)["livenessProbe"] == own


def test_a_services_worker_is_ready_once_it_serves():
    port = {"ports": [{"name": "serve", "containerPort": 9000}]}
    head, worker = pods(kind="RayService", workerContainer=port)
    assert "9000/-/healthz" in ray(worker)["readinessProbe"]["exec"]["command"][2]
    assert named(ray(worker)["ports"], "metrics")["containerPort"] == 8080
    assert [pod["metadata"]["labels"]["ray.io/serve"] for pod in (head, worker)] == [
        "false",
        "true",
    ]
