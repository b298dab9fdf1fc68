"""Verdicts by the release of KubeRay and of Kubernetes, and by the operator's configuration."""

import pytest
import yaml

from tests.support.builders import findings, rules, settings_of, verdict
from webhook.policyfile.parse import PolicyError
from webhook.rules.catalogue import BUILT_IN

JOB, SERVICE, CRON = (f"kind: {kind}\n" for kind in ("RayJob", "RayService", "RayCronJob"))
AUTOSCALING = "cluster: {enableInTreeAutoscaling: true}\n"
SELECTOR = "rayClusterSpec: null, clusterSelector: {ray.io/cluster: shared}"
NODE_PORT = (
    "head: {headService: {spec: {type: NodePort, ports: [{name: a, port: 1, nodePort: 30001}]}}}"
)
QUEUED = "metadata: {labels: {kueue.x-k8s.io/queue-name: q}}\n"
UPGRADE = (
    "spec: {upgradeStrategy: {type: NewClusterWithIncrementalUpgrade, clusterUpgradeOptions: "
    "{gatewayClassName: a, intervalSeconds: 1, maxSurgePercent: 20, stepSizePercent: 30}}}"
)

# The first minor release of KubeRay in which each fails.
REFUSED_FROM = [
    (3, "job-input-invalid", JOB + """job: {entrypointResources: "{\\"a\\": 1}\\n"}"""),
    (
        5,
        "job-input-invalid",
        JOB
        + "cluster: {rayVersion: nightly}\njob: {metadata: {a: b}, submitterPodTemplate: {spec: "
        "{restartPolicy: Never, containers: [{name: s, image: a/b:1, command: [submit]}]}}}",
    ),
    (
        3,
        "redis-setting-misplaced",
        "headContainer: {env: [{name: RAY_REDIS_ADDRESS, value: 'a:1'}]}",
    ),
    (3, "redis-setting-misplaced", "headContainer: {env: [{name: REDIS_USERNAME, value: a}]}"),
    (3, "service-settings-invalid", SERVICE + "head: {headService: {metadata: {name: a}}}"),
    (4, "name-invalid", f"metadata: {{name: {'a' * 63}}}"),
    (4, "name-invalid", "metadata: {name: 3d}"),
    (4, "name-invalid", "metadata: {name: a.b}\nhead: {headService: {metadata: {name: own}}}"),
    (4, "job-lifecycle-invalid", JOB + "job: {ttlSecondsAfterFinished: 60}"),
    (4, "job-lifecycle-invalid", JOB + "job: {ttlSecondsAfterFinished: -1}"),
    (4, "submission-mode-invalid", JOB + "job: {submissionMode: InteractiveMode, backoffLimit: 1}"),
    (4, "num-of-hosts", "worker: {numOfHosts: 0}"),
    (5, "group-labels-invalid", """worker: {rayStartParams: {labels: "'{}'"}}"""),
    (
        5,
        "autoscaler-options-invalid",
        "headContainer: {env: [{name: RAY_enable_autoscaler_v2, value: '1'}]}",
    ),
    (
        5,
        "service-settings-invalid",
        SERVICE + "metadata: {annotations: {ray.io/initializing-timeout: a}}",
    ),
    (5, "head-service-invalid", JOB + NODE_PORT),
    (6, "group-autoscaling-invalid", AUTOSCALING + "worker: {idleTimeoutSeconds: 5}"),
    (6, "replica-bounds", "worker: {minReplicas: 5}"),
    (6, "replica-bounds", "worker: {minReplicas: -1}"),
    (6, "autoscaler-options-invalid", "cluster: {autoscalerOptions: {idleTimeoutSeconds: -1}}"),
    (6, "job-cluster-invalid", JOB + f"job: {{{SELECTOR}, backoffLimit: 1}}"),
    (
        7,
        "autoscaler-options-invalid",
        "cluster: {autoscalerOptions: {env: [{name: KUBERAY_GEN_AUTOSCALER_START_CMD}]}}",
    ),
    (7, "service-upgrade-invalid", SERVICE + AUTOSCALING + UPGRADE),
    (7, "schedule-invalid", CRON + "spec: {schedule: TZ=UTC 0 3 * * *}"),
    (7, "name-invalid", CRON + f"metadata: {{name: {'a' * 41}}}"),
]


def under(version, text, **kuberay):
    example = yaml.safe_load(text)
    policy = example.get("policy", {})
    return example | {"policy": policy | {"kuberay": {"version": version, **kuberay}}}


@pytest.mark.parametrize(("minor", "rule", "text"), REFUSED_FROM)
def test_what_only_a_later_kuberay_refuses_is_a_warning_that_names_it(minor, rule, text):
    gates = {"featureGates": {"RayCronJob": True, "RayServiceIncrementalUpgrade": True}}
    assert rules(**under(f"1.{minor}", text, **gates))[rule] == "error"
    before = findings(**under(f"1.{minor - 1}.2", text, **gates))
    assert {each.severity for each in before} == {"warning"}
    said = next(each.full_message for each in before if each.rule == rule)
    assert said.endswith(f"(an error from KubeRay 1.{minor}; this is 1.{minor - 1})")


@pytest.mark.parametrize(("minor", "rule", "text"), REFUSED_FROM)
def test_explain_lists_that_release_and_a_newer_kuberay_only_warns(minor, rule, text):
    assert (1, minor) in [each.first for each in (BUILT_IN[rule].applies_to, *BUILT_IN[rule].cases)]
    assert rules(**under("1.8", text))[rule] == "warning"


@pytest.mark.parametrize(
    ("version", "rule", "text"),
    [
        ("1.3", "name-invalid", "metadata: {name: a.b}"),
        ("1.3", "name-invalid", f"metadata: {{name: {'a' * 64}}}"),
        ("1.3", "name-invalid", JOB + f"metadata: {{name: {'a' * 47}}}"),
        ("1.3", "submission-mode-invalid", JOB + "job: {submissionMode: UserMode}"),
        ("1.4", "submission-mode-invalid", JOB + "job: {submissionMode: SidecarMode}"),
        ("1.4", "service-upgrade-invalid", SERVICE + UPGRADE),
        ("1.5", "feature-gate-off", CRON),
        ("1.7", "head-service-invalid", SERVICE + NODE_PORT),
        (
            "1.7",
            "head-service-invalid",
            SERVICE + "head: {headService: {spec: {clusterIP: 10.96.0.9}}}",
        ),
        (
            "1.7",
            "serve-service-invalid",
            SERVICE + "spec: {serveService: {metadata: {name: demo-head-svc}}}",
        ),
        ("1.7", "job-cluster-invalid", JOB + "cluster: {suspend: true}"),
        ("1.7", "head-service-invalid", "head: {headService: {metadata: {labels: {team: a b}}}}"),
        ("1.8", "name-invalid", "metadata: {name: Demo}"),
        ("1.8", "mount-invalid", "workerContainer: {volumeMounts: [{name: a, mountPath: /a}]}"),
        ("1.8", "env-invalid", "workerContainer: {env: [{name: A, valueFrom: {}}]}"),
        ("1.8", "limit-exceeded", "policy: {limits: {maxPods: 1}}"),
    ],
)
def test_it_is_denied(version, rule, text):
    assert rules(**under(version, text))[rule] == "error"


@pytest.mark.parametrize(
    ("version", "text", "expected"),
    [
        ("1.2", JOB + "job: {submissionMode: UserMode}", {}),
        ("1.3", JOB + f"metadata: {{name: {'a' * 46}}}", {}),
        ("1.4", "worker: {labels: {zone: not a label}}", {"field-too-new": "warning"}),
        ("1.7", JOB + "worker: {numOfHosts: 0}", {"num-of-hosts": "warning"}),
        ("1.7", "head: {headService: {metadata: {labels: {ray.io/cluster: a b}}}}", {}),
        ("1.7", NODE_PORT, {}),
        ("1.7", SERVICE + "head: {headService: {spec: {clusterIP: None}}}", {}),
        ("1.7", "head: {ingressOptions: {host: 'https://unused'}}", {}),
        ("1.7", "headPod: {serviceAccountName: 3d}", {}),
        (
            "1.5",
            "worker: {rayStartParams: {dashboard-agent-listen-port: '0'}}",
            {"probe-port-invalid": "warning"},
        ),
        (
            "1.8",
            "workerContainer: {env: [{name: A, valueFrom: {vaultRef: {}}}]}",
            {"env-invalid": "warning"},
        ),
    ],
)
def test_it_is_admitted(version, text, expected):
    assert rules(**under(version, text)) == expected


@pytest.mark.parametrize(
    ("text", "refused", "unsure"),
    [
        ("head: {headService: {metadata: {name: 3d}}}", ["1.33"], ["1.34"]),
        ("workerPod: {hostUsers: false, hostNetwork: true}", ["1.33", "1.34"], ["1.32", "1.35"]),
        ("workerPod: {hostUsers: false, hostPID: true}", ["1.33", "1.36"], ["1.32"]),
        ("workerContainer: {securityContext: {procMount: Unmasked}}", ["v1.33.1-eks-1"], ["1.32"]),
        ("workerContainer: {restartPolicy: Never}", ["1.33"], ["1.34"]),
        ("workerPod: {tolerations: [{key: a, operator: Gt, value: '1'}]}", ["1.34"], ["1.35"]),
        ("workerPod: {resources: {limits: {cpu: '1'}}}", ["1.34"], ["1.33"]),
    ],
)
def test_a_gated_check_denies_only_where_kubernetes_is_known_to_refuse(text, refused, unsure):
    def denies(version):
        found = rules(**under("1.7", text, kubernetesVersion=version))
        assert found
        return "error" in found.values()

    assert all(map(denies, refused))
    assert not any(map(denies, [*unsure, ""]))


@pytest.mark.parametrize(("suspend", "severity"), [("false", "warning"), ("true", "error")])
def test_a_queued_job_on_a_selected_cluster_is_told_of_its_label(suspend, severity):
    text = JOB + QUEUED + f"job: {{{SELECTOR}, suspend: {suspend}}}"
    assert verdict(**yaml.safe_load(text)) == [
        f"{severity}[job-cluster-invalid] metadata.labels[kueue.x-k8s.io/queue-name]"
    ]


@pytest.mark.parametrize(
    ("annotations", "is_sound"),
    [
        ({"required-topology": "example.com/rack", "group-name": "a"}, True),
        ({"slice-required-topology": "rack", "slice-size": "4"}, True),
        ({"required-topology": "rack", "preferred-topology": "rack"}, False),
        ({"required-topology": "a rack"}, False),
        ({"unconstrained-topology": "yes"}, False),
        ({"slice-size": "4"}, False),
        ({"slice-required-topology": "rack", "slice-size": "0"}, False),
        ({"group-name": "a"}, False),
    ],
    ids=str,
)
def test_kueue_s_topology_annotations(annotations, is_sound):
    annotations = {f"kueue.x-k8s.io/podset-{key}": value for key, value in annotations.items()}
    worker = {"template": {"metadata": {"annotations": annotations}}}
    assert rules(worker=worker) == {}
    expected = {} if is_sound else {"kueue-metadata-invalid": "warning"}
    assert rules(worker=worker, **yaml.safe_load(QUEUED)) == expected


def test_the_operator_s_sidecar_counts_toward_limits_and_takes_its_name():
    sidecar = {"name": "ray-worker", "image": "a", "resources": {"limits": {"cpu": "1"}}}
    limits = {"limits": {"resources": {"cpu": "4"}}}
    assert rules(policy=limits) == {}
    assert rules(policy=limits | {"kuberay": {"workerSidecarContainers": [sidecar]}}) == {
        "limit-exceeded": "error",
        "container-name-taken": "error",
    }


@pytest.mark.parametrize(
    ("kuberay", "fault"),
    [
        ({"version": 1.4}, "kuberay.version: must be a string; put it in quotes"),
        ({"version": "latest"}, "kuberay.version: must be a version of KubeRay"),
        ({"version": "1.0.0"}, "kuberay.version: is older than KubeRay 1.1"),
        ({"kubernetesVersion": "34"}, "kuberay.kubernetesVersion: must be a version"),
        ({"defaultContainerEnvs": [{"name": "A", "value": 1}]}, r"Envs\[0\].value: must be a str"),
        ({"headSidecarContainers": [{"name": "a", "resource": {}}]}, r"\[0\].resource: is not a"),
        ({"workerSidecarContainers": [{"image": "a"}]}, r"\[0\].name: is required"),
    ],
)
def test_a_slip_in_the_kuberay_block_is_named(kuberay, fault):
    with pytest.raises(PolicyError, match=fault):
        settings_of({"kuberay": kuberay})
