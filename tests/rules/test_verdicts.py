"""Edges of the rules that their own examples do not show. Each row is the whole verdict."""

import pytest
import yaml

from tests.support.builders import rules

ERROR, WARNING = "error", "warning"
AUTOSCALED = "cluster: {enableInTreeAutoscaling: true}\n"
JOB, SERVICE = "kind: RayJob\n", "kind: RayService\n"
CRON = "kind: RayCronJob\npolicy: {kuberay: {featureGates: {RayCronJob: true}}}\n"
CUSTOM = "workerContainer: {image: 'example.com/trainer:7'}\n"
SELECTOR = "clusterSelector: {ray.io/cluster: shared}"
INCREMENTAL = "type: NewClusterWithIncrementalUpgrade"
HEADS_START = "ray start --head --object-store-memory=90000000000 --block"
WORKERS_START = "ray start --address=$RAY_ADDRESS --block"
GENERATED = "[$KUBERAY_GEN_RAY_START_CMD]"


def params(text, group="worker"):
    return f"{group}: {{rayStartParams: {{{text}}}}}"


def command(*args):
    return f"headContainer: {{args: {list(args)!r}}}".replace("'", '"')


def script(first):
    own = f'command: [bash, -c], args: ["{first}; ray start --head --block"]'
    return f"headContainer: {{{own}}}"


def shared_script(text):
    return f"workerContainer: {{command: [bash, -c], args: [{text!r}]}}"


def only_args(image, args):
    overwrite = "template: {metadata: {annotations: {ray.io/overwrite-container-cmd: 'true'}}}"
    return f"worker: {{{overwrite}}}\nworkerContainer: {{image: '{image}', args: {args}}}"


def deletion(*entries):
    listed = ", ".join(f"{{policy: {policy}, condition: {{{when}}}}}" for policy, when in entries)
    return f"{JOB}job: {{deletionStrategy: {{deletionRules: [{listed}]}}}}"


def upgrade(options):
    steps = f"gatewayClassName: g, intervalSeconds: 5, {options}"
    strategy = f"{{{INCREMENTAL}, clusterUpgradeOptions: {{{steps}}}}}"
    return f"{SERVICE}{AUTOSCALED}spec: {{upgradeStrategy: {strategy}}}"


CLEAN = [
    shared_script(f"if [ $ROLE = head ]; then {HEADS_START}; else {WORKERS_START}; fi"),
    shared_script(f"if [ $ROLE = head ]; then {HEADS_START}; else ./worker.sh; fi"),
    shared_script(f"[ $ROLE = head ] && {HEADS_START}; ./worker.sh"),
    shared_script(f"ray start --help && {WORKERS_START}"),
    script("./download.sh & tail --pid=$! -f /dev/null"),
    script("mkdir -p /tmp/x || exit 1"),
    f"metadata: {{name: {'a' * 53}}}",
    f"metadata: {{name: null, generateName: {'a' * 48}}}",
    f"{JOB}metadata: {{name: {'a' * 47}}}",
    f"{CRON}metadata: {{name: {'a' * 36}}}",
    "worker: {groupName: GPU.large}",
    "worker: {replicas: null}",
    "worker: {suspend: true}",
    params("disable-usage-stats: 'true', no-redirect-output: 'false'"),
    params("num-cpus: $MY_CPUS"),
    params("min-worker-port: '20000', max-worker-port: '21000', node-manager-port: '12345'"),
    params("object-store-memory: '8000000000', plasma-directory: /tmp"),
    "workerContainer: {volumeMounts: [{name: shared-mem, mountPath: /scratch}]}",
    f"{AUTOSCALED}headContainer: {{volumeMounts: [{{name: ray-logs, mountPath: /logs}}]}}",
    "workerContainer: {name: autoscaler}",
    command("sleep 5"),
    command("sleep infinity & true"),
    command("ulimit -n 65536; ./start.sh", "ray start --head --block"),
    f"{JOB}job: {{rayClusterSpec: null, {SELECTOR}}}",
    f"{JOB}job: {{submissionMode: InteractiveMode, entrypoint: null}}",
    f"{JOB}job: {{submissionMode: HTTPMode, entrypoint: a && b}}",
    f"""{JOB}job: {{entrypoint: 'python -c "a; b"', runtimeEnvYAML: '# none'}}""",
    deletion(("DeleteWorkers", "jobStatus: FAILED"), ("DeleteWorkers", "jobStatus: SUCCEEDED")),
    f"{CRON}spec: {{schedule: '@every 90m', timeZone: UTC}}",
    f"{SERVICE}metadata: {{annotations: {{ray.io/initializing-timeout: '600'}}}}",
    upgrade("stepSizePercent: 100"),
    "cluster: {autoscalerOptions: {idleTimeoutSeconds: 0}, enableInTreeAutoscaling: false}",
]
FLAGGED = [
    ("object-store-size", ERROR, shared_script(f"{WORKERS_START} --object-store-memory=1")),
    (
        "object-store-size",
        ERROR,
        shared_script(f"until {WORKERS_START} --object-store-memory=1; do sleep 1; done"),
    ),
    ("start-quoting", ERROR, only_args("rayproject/ray:2.52.0", GENERATED)),
    ("start-quoting", WARNING, only_args("example.com/app:1", GENERATED)),
    ("ray-never-starts", ERROR, only_args("rayproject/ray:2.52.0", "[sleep, infinity]")),
    ("ray-never-starts", WARNING, only_args("example.com/app:1", "[sleep, infinity]")),
    ("job-input-invalid", WARNING, JOB + """job: {entrypointResources: '{"a": $SLOTS}'}"""),
    ("name-invalid", ERROR, "metadata: {name: null}"),
    ("name-invalid", ERROR, "metadata: {name: 7up}"),
    ("name-invalid", ERROR, f"metadata: {{name: null, generateName: {'a' * 49}}}"),
    ("name-invalid", ERROR, f"{SERVICE}metadata: {{name: {'a' * 48}}}"),
    ("name-invalid", ERROR, f"{CRON}metadata: {{name: {'a' * 37}}}"),
    ("group-name-invalid", ERROR, f"worker: {{groupName: {'a' * 58}, numOfHosts: 2}}"),
    ("group-name-taken", WARNING, "worker: {groupName: headgroup}"),
    ("replica-bounds", ERROR, "worker: {minReplicas: -1}"),
    ("replicas-out-of-bounds", WARNING, "worker: {replicas: -1}"),
    ("wrong-type", ERROR, "worker: {template: []}"),
    ("missing-field", ERROR, "cluster: {headGroupSpec: null}"),
    ("invalid-quantity", ERROR, "workerContainer: {resources: {limits: {cpu: 0.5}}}"),
    ("undecodable-value", ERROR, "workerContainer: {resources: {limits: {cpu: '1e1.5'}}}"),
    ("resources-invalid", ERROR, "workerContainer: {resources: {requests: {nvidia.com/gpu: 1}}}"),
    (
        "resources-invalid",
        ERROR,
        "cluster: {enableInTreeAutoscaling: true, autoscalerOptions: {resources: {limits: {cpu: "
        "-1}}}}",
    ),
    ("container-name-taken", WARNING, "workerContainer: {name: wait-gcs-ready}"),
    (
        "container-name-taken",
        ERROR,
        f"{JOB}job: {{submissionMode: SidecarMode}}\nheadContainer: {{name: ray-job-submitter}}",
    ),
    ("container-invalid", WARNING, "worker: {suspend: true}\nworkerContainer: {image: null}"),
    ("pod-spec-invalid", WARNING, "workerPod: {serviceAccountName: $ACCOUNT}"),
    ("head-service-invalid", ERROR, "headContainer: {ports: [{name: web, containerPort: 8080}]}"),
    ("start-option-unknown", WARNING, CUSTOM + params("num_cpus: '1'")),
    ("start-option-unknown", ERROR, params("proxy-server-url: a")),
    ("start-value-invalid", ERROR, params("memory: 4Gi")),
    ("start-value-invalid", ERROR, params("disable-usage-stats: 'yes'")),
    ("start-value-invalid", ERROR, params("""resources: "'{\\"GPU\\": 1}'" """)),
    ("start-quoting", ERROR, params("node-name: it's")),
    ("start-port-clash", ERROR, params("node-manager-port: '8265'")),
    ("start-port-clash", ERROR, params("min-worker-port: '8000'")),
    ("start-port-clash", ERROR, params("max-worker-port: '9000'")),
    ("object-store-size", ERROR, params("object-store-memory: '1000'")),
    ("ray-never-starts", ERROR, command("tail -f /dev/null")),
    ("ray-never-starts", ERROR, command("pip install pandas;")),
    ("ray-never-starts", ERROR, command("pip install pandas # for the notebook")),
    ("ray-never-starts", WARNING, command("./start.sh; sleep infinity")),
    # KubeRay appends `&& ulimit; ray start`, so Ray starts if `ls` fails.
    ("ray-never-starts", WARNING, command("ls /app && sleep infinity")),
    ("ray-never-starts", ERROR, script("ls /app; sleep infinity")),
    ("ray-never-starts", WARNING, script("ls /debug && sleep infinity")),
    ("autoscaler-cannot-read", ERROR, AUTOSCALED + params("num-cpus: $MY_CPUS")),
    (
        "image-versions-differ",
        ERROR,
        "headContainer: {image: 'rayproject/ray:2.52.0-py310'}\n"
        "workerContainer: {image: 'rayproject/ray:2.52.0-py311-gpu'}",
    ),
    ("image-versions-differ", WARNING, "workerContainer: {image: 'example.com/ray:2.51.0'}"),
    ("port-mismatch", WARNING, params("dashboard-port: '8266'", "head")),
    ("job-lifecycle-invalid", ERROR, f"{JOB}job: {{suspend: true}}"),
    ("job-lifecycle-invalid", ERROR, f"{JOB}job: {{activeDeadlineSeconds: 0}}"),
    ("job-lifecycle-invalid", ERROR, f"{CRON}job: {{backoffLimit: -1}}"),
    ("job-cluster-invalid", ERROR, f"{JOB}job: {{rayClusterSpec: null}}"),
    ("job-cluster-invalid", WARNING, f"{JOB}job: {{{SELECTOR}}}"),
    (
        "job-cluster-invalid",
        ERROR,
        f"{JOB}job: {{rayClusterSpec: null, {SELECTOR}, backoffLimit: 1}}",
    ),
    (
        "submission-mode-invalid",
        ERROR,
        f"{JOB}job: {{submissionMode: InteractiveMode, backoffLimit: 1}}",
    ),
    (
        "submission-mode-invalid",
        ERROR,
        f"{JOB}job: {{submissionMode: SidecarMode, submitterConfig: {{}}}}",
    ),
    ("entrypoint-invalid", ERROR, f"{JOB}job: {{entrypoint: python train.py;}}"),
    (
        "job-input-invalid",
        ERROR,
        f"{JOB}job: {{metadata: {{a: b}}}}\ncluster: {{rayVersion: nightly}}",
    ),
    ("deletion-strategy-invalid", ERROR, f"{JOB}job: {{deletionStrategy: {{}}}}"),
    ("deletion-strategy-invalid", ERROR, deletion(("DeleteSelf", ""))),
    ("deletion-strategy-invalid", ERROR, deletion(*[("DeleteSelf", "jobStatus: FAILED")] * 2)),
    (
        "deletion-strategy-invalid",
        ERROR,
        deletion(
            ("DeleteSelf", "jobStatus: FAILED"),
            ("DeleteWorkers", "jobStatus: FAILED, ttlSeconds: 5"),
        ),
    ),
    ("schedule-invalid", ERROR, f"{CRON}spec: {{schedule: TZ=UTC 0 3 * * *}}"),
    ("schedule-invalid", WARNING, f"{CRON}spec: {{schedule: 0 0 30 2 *}}"),
    ("time-zone-unknown", ERROR, f"{CRON}spec: {{timeZone: Mars/Olympus}}"),
    (
        "service-settings-invalid",
        ERROR,
        f"{SERVICE}head: {{headService: {{metadata: {{name: a}}}}}}",
    ),
    (
        "service-upgrade-invalid",
        ERROR,
        f"{SERVICE}{AUTOSCALED}spec: {{upgradeStrategy: {{{INCREMENTAL}}}}}",
    ),
    ("service-upgrade-invalid", ERROR, upgrade("stepSizePercent: 20, maxSurgePercent: 10")),
    ("serve-config-invalid", ERROR, f"{SERVICE}spec: {{serveConfigV2: 'a: ['}}"),
    ("serve-config-invalid", ERROR, f"{SERVICE}spec: {{serveConfigV2: 'import_path: a'}}"),
    (
        "kueue-refuses",
        WARNING,
        "metadata: {labels: {kueue.x-k8s.io/queue-name: q}}\nworker: {groupName: Head}",
    ),
    ("scaling-has-no-effect", WARNING, "old: {cluster: {suspend: true}}"),
    ("edit-has-no-effect", WARNING, f"{JOB}old: {{}}\nworker: {{replicas: 2}}"),
]


@pytest.mark.parametrize("example", CLEAN)
def test_it_is_clean(example):
    assert rules(**yaml.safe_load(example)) == {}


@pytest.mark.parametrize(("rule", "severity", "example"), FLAGGED)
def test_it_gets_this_finding_and_no_other(rule, severity, example):
    assert rules(**yaml.safe_load(example)) == {rule: severity}


@pytest.mark.parametrize(
    ("pod", "container", "severity"),
    [
        ({}, {}, ERROR),
        (
            {"initContainers": [{"name": "a", "image": "b:1", "restartPolicy": "Always"}]},
            {},
            WARNING,
        ),
        ({}, {"lifecycle": {"postStart": {"exec": {"command": ["proxy"]}}}}, WARNING),
    ],
)
def test_a_proxy_may_stand_before_the_dashboard(pod, container, severity):
    found = rules(
        kind="RayJob",
        head={"rayStartParams": {"dashboard-port": "8266"}},
        headPod=pod,
        headContainer=container | {"ports": [{"name": "dashboard", "containerPort": 8265}]},
    )
    assert found["dashboard-unreachable"] == severity


def test_an_author_silences_a_warning_but_not_an_error():
    ignore = {"annotations": {"raygate.io/ignore": "replicas-out-of-bounds, num-of-hosts"}}
    assert rules(metadata=ignore, worker={"replicas": 9, "numOfHosts": 0}) == {
        "num-of-hosts": ERROR
    }


def test_a_warning_that_the_policy_makes_an_error_cannot_be_silenced():
    ignore = {"annotations": {"raygate.io/ignore": "replicas-out-of-bounds"}}
    policy = {"rules": {"replicas-out-of-bounds": ERROR, "num-of-hosts": "ignore"}}
    found = rules(metadata=ignore, worker={"replicas": 9, "numOfHosts": 0}, policy=policy)
    assert found == {"replicas-out-of-bounds": ERROR}
