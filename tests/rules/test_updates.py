"""Which edits draw a warning. What they do is tested in tests/e2e/oracle/edits."""

import pytest
import yaml

from tests.support.builders import verdict
from webhook.rules import updates

RULES = {rule.name for rule in updates.FAMILY}
RECREATE = "cluster: {upgradeStrategy: {type: Recreate}}"
SERVICE, JOB = "kind: RayService\n", "kind: RayJob\n"
AUTOSCALED = "cluster: {enableInTreeAutoscaling: true}"
IMAGE = "workerContainer: {image: 'rayproject/ray:2.52.0-gpu', workingDir: /a}"
RECREATING = f"old: {{{RECREATE}}}\n{RECREATE}\n"
GROUP = "spec.workerGroupSpecs[0]"
IN_SERVICE = "spec.rayClusterConfig.workerGroupSpecs[0]"


def in_state(state):
    return f"old: {{root: {{status: {{jobDeploymentStatus: {state}}}}}}}\n"


@pytest.mark.parametrize(
    ("example", "expected"),
    [
        (f"old: {{}}\n{IMAGE}", [f"[edit-has-no-effect] {GROUP}.template"]),
        (f"old: {{worker: {{replicas: 0, minReplicas: 0}}}}\n{IMAGE}", []),
        (f"old: {{cluster: {{suspend: true}}}}\ncluster: {{suspend: false}}\n{IMAGE}", []),
        ("old: {}\ncluster: {enableInTreeAutoscaling: false}", []),
        (
            f"{RECREATING}head: {{enableIngress: false}}",
            ["[edit-restarts-cluster] spec.headGroupSpec.enableIngress"],
        ),
        ("old: {}\nmetadata: {labels: {team: a}}", []),
        ("old: {}\nworkerContainer: {resources: {limits: {cpu: 2000m}}, env: []}", []),
        (
            f"{RECREATING}{IMAGE}\nworker: {{rayStartParams: {{num-cpus: '1'}}}}",
            [f"[edit-restarts-cluster] {GROUP}.rayStartParams"],
        ),
        (
            f"{RECREATING}worker: {{suspend: true}}",
            [f"[edit-restarts-cluster] {GROUP}.suspend"],
        ),
        (f"{RECREATING}worker: {{suspend: true}}\npolicy: {{reconcile: standalone}}", []),
        (
            f"old: {{{RECREATE}}}\ncluster: {{suspend: true, upgradeStrategy: {{type: Recreate}}}}",
            [],
        ),
        (
            f"old: {{{AUTOSCALED}, worker: {{replicas: 3}}}}\n"
            f"{AUTOSCALED}\nworker: {{maxReplicas: 1}}",
            [],
        ),
        (
            SERVICE + "old: {}\nworker: {maxReplicas: 8}",
            [f"[edit-has-no-effect] {IN_SERVICE}.maxReplicas"],
        ),
        (SERVICE + f"old: {{}}\nworker: {{maxReplicas: 8}}\n{IMAGE}", []),
        (
            SERVICE + f"old: {{}}\nspec: {{upgradeStrategy: {{type: None}}}}\n{IMAGE}",
            [f"[edit-has-no-effect] {IN_SERVICE}.template"],
        ),
        (
            JOB + "old: {}\njob: {runtimeEnvYAML: 'pip: [a]'}",
            ["[edit-has-no-effect] spec.runtimeEnvYAML"],
        ),
        (JOB + "old: {}\njob: {activeDeadlineSeconds: 60}", []),
        (JOB + in_state("Initializing") + "job: {entrypoint: b}", []),
        (JOB + in_state("Initializing") + IMAGE, ["[edit-has-no-effect] spec.rayClusterSpec"]),
        (
            JOB + in_state("ValidationFailed") + "job: {entrypoint: b}",
            ["[edit-has-no-effect] spec.entrypoint"],
        ),
        # Kueue admits a job, and Ray's own client starts an interactive one.
        (JOB + "old: {job: {suspend: true}}\nworkerPod: {nodeSelector: {a: b}}", []),
        (
            JOB + "old: {job: {submissionMode: InteractiveMode}}\n"
            "job: {submissionMode: InteractiveMode, jobId: a}",
            [],
        ),
        (f"kind: RayCronJob\nold: {{}}\n{IMAGE}", []),
    ],
)
def test_an_edit_warns_only_where_it_would_surprise(example, expected):
    found = (each.removeprefix("warning") for each in verdict(**yaml.safe_load(example)))
    assert [each for each in found if each.partition("[")[2].partition("]")[0] in RULES] == expected


@pytest.mark.parametrize(
    ("scheduler", "label", "queue", "is_denied"),
    [
        ("volcano", "volcano.sh/queue-name", "default", False),
        ("volcano", "volcano.sh/queue-name", "research", True),
        ("kai", "kai.scheduler/queue", "default-queue", False),
        # YuniKorn's placement rules may have chosen another queue.
        ("yunikorn", "yunikorn.apache.org/queue", "root.default", True),
    ],
)
def test_a_running_cluster_may_name_the_queue_that_it_is_in(scheduler, label, queue, is_denied):
    policy = {"scheduler": {"default": scheduler}}
    found = verdict(old={}, metadata={"labels": {label: queue}}, policy=policy)
    assert found == [f"error[scheduling-changed] metadata.labels[{label}]"] * is_denied
