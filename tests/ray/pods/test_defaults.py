import pytest
import yaml

from tests.support.builders import admit, findings, manifest, rules, settings_of
from webhook.admission import mutate_pod_of, stored_cluster
from webhook.admission.request import stored_resource
from webhook.base.objects import named
from webhook.base.paths import render_path
from webhook.k8s.pod_merge import complete
from webhook.policyfile.parse import PolicyError
from webhook.ray.pods.build import real_pod
from webhook.ray.pods.submitter import submitter_job
from webhook.ray.start.images import rewritten

GPU = {"resources": {"limits": {"nvidia.com/mig-1g.5gb": 1}}}
DEFAULTS = {
    "pod": {
        "priorityClassName": "batch",
        "labels": {"tier": "any", "team": "ml"},
        "imagePullSecrets": [{"name": "mirror"}],
        "tolerations": [{"key": "spot", "operator": "Exists"}],
    },
    "groups": [
        {"match": {"role": "head"}, "pod": {"priorityClassName": "head", "labels": {"tier": "a"}}},
        {"match": {"requests": ["nvidia.com/*"]}, "pod": {"runtimeClassName": "nvidia"}},
        {"pod": {"labels": {"tier": "b"}, "tolerations": [{"key": "spot", "value": "yes"}]}},
    ],
}


def pods(**example):
    cluster = stored_cluster(manifest(**example), settings_of({"defaults": DEFAULTS}))
    return [real_pod(group) for group in cluster.groups]


def test_every_entry_that_matches_applies_and_the_first_to_set_a_value_wins():
    head, worker = pods(workerContainer=GPU)
    assert [pod["spec"]["priorityClassName"] for pod in (head, worker)] == ["head", "batch"]
    assert [pod["spec"].get("runtimeClassName") for pod in (head, worker)] == [None, "nvidia"]
    assert [pod["metadata"]["labels"]["tier"] for pod in (head, worker)] == ["a", "b"]
    assert head["metadata"]["labels"]["team"] == "ml"
    assert head["spec"]["tolerations"] == [{"key": "spot", "value": "yes"}]


def test_the_author_wins_and_keeps_their_own_pull_secret():
    own = {
        "priorityClassName": "mine",
        "runtimeClassName": "kata",
        "imagePullSecrets": [{"name": "a"}],
    }
    spec = pods(workerPod=own, workerContainer=GPU)[1]["spec"]
    assert (spec["priorityClassName"], spec["runtimeClassName"]) == ("mine", "kata")
    assert spec["imagePullSecrets"] == [{"name": "a"}, {"name": "mirror"}]


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ({"match": {"rol": "head"}}, r"groups\[0\].match.rol: .* did you mean role"),
        ({"pod": {"priorityClassName": "Ray Head"}}, r"groups\[0\].pod.priorityClassName"),
    ],
)
def test_a_slip_in_an_entry_is_named(entry, complaint):
    with pytest.raises(PolicyError, match=complaint):
        settings_of({"defaults": {"groups": [entry]}})


LOGS = yaml.safe_load("""
volumes: [{name: logs, emptyDir: {}}]
volumeMounts: [{name: logs, mountPath: /tmp/ray}]
containers:
- name: shipper
  image: fluent/fluent-bit:4.0
  volumeMounts: [{name: logs, mountPath: /logs}]
  resources: {requests: {cpu: 100m}}
""")


def specs(policy, **example):
    """The pods' specs by role."""
    resource = stored_resource(manifest(**example), settings_of(policy))
    found = {group.node_type: real_pod(group)["spec"] for group in resource.cluster.groups}
    if resource.job:
        found["submitter"] = submitter_job(resource.job)["spec"]["template"]["spec"]
    return found


def worker(pod, **example):
    return specs({"defaults": {"pod": pod}}, **example)["worker"]


def mounts(container):
    return {each["mountPath"]: each["name"] for each in container["volumeMounts"]}


def test_a_sidecar_follows_the_ray_container_to_the_volume_that_has_its_path():
    found = specs({"defaults": {"pod": LOGS}}, cluster={"enableInTreeAutoscaling": True})
    for role, volume in (("head", "ray-logs"), ("worker", "logs")):
        ray, *_, sidecar = found[role]["containers"]
        assert mounts(ray)["/tmp/ray"] == mounts(sidecar)["/logs"] == volume


def test_one_taken_path_leaves_the_other_mounts_of_a_volume_alone():
    shared = [
        {"name": "shared", "mountPath": "/models", "subPath": "models"},
        {"name": "shared", "mountPath": "/scratch", "subPathExpr": "$(POD)"},
    ]
    sidecar = {"name": "sync", "image": "sync:1", "volumeMounts": shared}
    ray, sidecar = worker(
        {"volumes": [{"name": "shared"}], "volumeMounts": shared, "containers": [sidecar]},
        workerPod={"volumes": [{"name": "mine"}]},
        workerContainer={"volumeMounts": [{"name": "mine", "mountPath": "/models"}]},
    )["containers"]
    expected = [{"name": "mine", "mountPath": "/models"}, shared[1]]
    assert sidecar["volumeMounts"] == expected
    assert [each for each in ray["volumeMounts"] if each["name"] != "shared-mem"] == expected


def test_the_authors_source_of_variables_comes_last_and_so_wins():
    ours, own = ([{"secretRef": {"name": name}}] for name in ("platform", "mine"))
    spec = worker({"envFrom": ours}, workerContainer={"envFrom": own})
    assert spec["containers"][0]["envFrom"] == ours + own


@pytest.mark.parametrize(("pools", "kept"), [(["big"], {}), (["big", "any"], {"pool": "any"})])
def test_a_node_selector_that_the_authors_affinity_rules_out_is_left_out(pools, kept):
    terms = [
        {"matchExpressions": [{"key": "pool", "operator": "In", "values": [each]}]}
        for each in pools
    ]
    required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}
    spec = worker(
        {"nodeSelector": {"pool": "any", "os": "linux"}},
        workerPod={"affinity": {"nodeAffinity": required}},
    )
    assert spec["nodeSelector"] == {"os": "linux"} | kept


def test_the_authors_false_wins_although_go_leaves_it_out_of_the_pod():
    pod = {"metadata": {"labels": {}, "annotations": {}}, "spec": {"containers": []}}
    complete(pod, {"hostNetwork": False}, {"hostNetwork": True, "hostIPC": True}, [])
    assert (pod["spec"]["hostNetwork"], pod["spec"]["hostIPC"]) == (False, True)


def test_the_authors_volume_or_container_stands_in_for_one_of_the_same_name():
    own = {
        "volumes": [{"name": "logs", "hostPath": {"path": "/var/log/ray"}}],
        "initContainers": [{"name": "shipper", "image": "mine"}],
    }
    spec = worker(LOGS, workerPod=own)
    assert named(spec["volumes"], "logs") == own["volumes"][0]
    assert [mounts(each)["/tmp/ray"] for each in spec["containers"]] == ["logs"]


def test_mappings_merge_as_far_as_their_parts_are_independent():
    seccomp = {"type": "Localhost", "localhostProfile": "ray.json"}
    zone = {"matchExpressions": [{"key": "zone", "operator": "Exists"}]}
    required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [zone]}}
    preferred = {
        "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 1, "preference": zone}]
    }
    spec = worker(
        {
            "securityContext": {"fsGroup": 100, "seccompProfile": seccomp},
            "affinity": {"nodeAffinity": required},
        },
        workerPod={
            "securityContext": {"seccompProfile": {"type": "RuntimeDefault"}},
            "affinity": {"nodeAffinity": preferred},
        },
    )
    assert spec["securityContext"] == {"fsGroup": 100, "seccompProfile": {"type": "RuntimeDefault"}}
    assert spec["affinity"] == {"nodeAffinity": preferred | required}


def test_a_container_that_runs_as_root_is_not_kept_from_starting():
    root = {"securityContext": {"runAsUser": 0}}
    spec = worker({"securityContext": {"runAsNonRoot": True, "fsGroup": 1}}, workerContainer=root)
    assert spec["securityContext"] == {"fsGroup": 1}


@pytest.mark.parametrize(
    ("match", "roles"),
    [
        ({}, "head worker submitter"),
        ({"role": "submitter"}, "submitter"),
        ({"role": ["head", "worker"]}, "head worker"),
        ({"kinds": ["RayJob"], "role": "worker"}, "worker"),
        ({"kinds": ["RayService", "RayCluster"]}, ""),
        ({"names": ["work*"]}, "worker"),
        ({"names": ["headgroup"]}, "head"),
        ({"nodeSelector": {"pool": "gpu-*"}}, "worker"),
        ({"nodeSelector": {"pool": "gpu-a", "zone": "b"}}, ""),
    ],
)
@pytest.mark.parametrize("kind", ["RayJob", "RayCronJob"])
def test_what_an_entry_matches(kind, match, roles):
    policy = {"defaults": {"groups": [{"match": match, "pod": {"subdomain": "x"}}]}}
    found = specs(policy, kind=kind, workerPod={"nodeSelector": {"pool": "gpu-a"}})
    assert [role for role, spec in found.items() if "subdomain" in spec] == roles.split()


def test_a_submitter_gets_the_pull_secret_but_no_container_that_would_outlive_it():
    policy = {"defaults": {"pod": LOGS | {"imagePullSecrets": [{"name": "login"}]}}}
    job = {"kind": "RayJob", "headContainer": {"image": "example.com/ray:2.52.0"}}
    submitter = specs(policy, **job)["submitter"]
    assert submitter["imagePullSecrets"] == [{"name": "login"}]
    assert [each["name"] for each in submitter["containers"]] == ["ray-job-submitter"]
    assert "submitter-lacks-pull-secret" not in rules(policy=policy, **job)


def test_a_second_pass_changes_nothing():
    policy = {"defaults": {"pod": LOGS | DEFAULTS["pod"]}, "images": {"rewrite": MIRROR}}
    cluster = stored_cluster(manifest(), settings_of(policy))
    once = mutate_pod_of(cluster, real_pod(cluster.head))
    assert once["spec"] == real_pod(cluster.head)["spec"]


def test_a_sidecar_counts_towards_a_limit():
    policy = {"limits": {"resources": {"cpu": 4}}}
    assert rules(policy=policy) == {}
    assert rules(policy=policy | {"defaults": {"pod": LOGS}}) == {"limit-exceeded": "error"}


MIRROR = {"docker.io/": "mirror.example.com/hub/", "docker.io/rayproject/": "example.com/ml/"}


@pytest.mark.parametrize(
    ("image", "pulled"),
    [
        ("busybox", "mirror.example.com/hub/library/busybox"),
        ("index.docker.io/a/b@sha256:00", "mirror.example.com/hub/a/b@sha256:00"),
        ("docker.io/busybox:1", "mirror.example.com/hub/library/busybox:1"),
        ("rayproject/ray:2.52.0", "example.com/ml/ray:2.52.0"),
        ("quay.io/a/b", "quay.io/a/b"),
        ("localhost:5000/a", "localhost:5000/a"),
    ],
)
def test_the_longest_prefix_of_the_full_name_is_rewritten(image, pulled):
    assert rewritten(image, MIRROR) == rewritten(pulled, MIRROR) == pulled


def test_a_mirror_within_its_own_registry_is_applied_once():
    within = {"docker.io/": "docker.io/acme/"}
    assert rewritten(rewritten("a/b", within), within) == "docker.io/acme/a/b"


def test_every_image_of_every_pod_is_rewritten():
    model = {"volumes": [{"name": "model", "image": {"reference": "acme/model:1"}}]}
    policy = {"images": {"rewrite": MIRROR}, "defaults": {"pod": LOGS}}
    found = specs(policy, kind="RayJob", cluster={"enableInTreeAutoscaling": True}, headPod=model)
    images = {
        each["name"]: each["image"]
        for spec in found.values()
        for each in (*spec["containers"], *spec.get("initContainers", ()))
    }
    assert images.pop("shipper") == "mirror.example.com/hub/fluent/fluent-bit:4.0"
    assert images.keys() >= {"autoscaler", "wait-gcs-ready", "ray-job-submitter"}
    assert set(images.values()) == {"example.com/ml/ray:2.52.0"}
    assert found["head"]["volumes"][0]["image"]["reference"].startswith("mirror.example.com/")


def test_a_mirror_does_not_hide_a_denied_image():
    policy = {"images": {"rewrite": MIRROR, "denied": ["rayproject/ray:2.52.*"]}}
    assert rules(policy=policy) == {"image-not-allowed": "error"}


def test_the_lists_judge_the_mirrors_name_and_the_rules_the_authors():
    policy = {"images": {"rewrite": MIRROR, "allowed": ["example.com/ml/*"]}}
    assert rules(policy=policy) == {}
    (finding,) = findings(
        policy=policy, workerPod={"initContainers": [{"name": "a", "image": "b"}]}
    )
    assert 'is "b" (pulled as "mirror.example.com/hub/library/b")' in finding.message
    other_ray = {"workerContainer": {"image": "rayproject/ray:2.50.0"}}
    assert rules(policy=policy, **other_ray) == rules(**other_ray) != {}


@pytest.mark.parametrize(
    ("policy", "path", "words"),
    [
        ("defaults: {pod: {volume: []}}", "defaults.pod.volume", "volumes?"),
        ("defaults: {pod: {containers: [{name: a}]}}", "defaults.pod.containers[0].image", ""),
        (
            "defaults: {pod: {containers: [{name: a, image: b, resources: {limits: {cpu: x}}}]}}",
            "defaults.pod.containers[0].resources.limits.cpu",
            "quantity",
        ),
        ("defaults: {pod: {containers: {name: a}}}", "defaults.pod.containers", "list"),
        (
            "defaults: {pod: {volumeMounts: [{name: a}]}}",
            "defaults.pod.volumeMounts[0].mountPath",
            "",
        ),
        (
            "defaults: {pod: {securityContext: {privileged: true}}}",
            "defaults.pod.securityContext.privileged",
            "not a known",
        ),
        (
            "defaults: {pod: {schedulerName: volcano}}",
            "defaults.pod.schedulerName",
            "scheduler.default",
        ),
        ("defaults: {pod: {spec: {}}}", "defaults.pod.spec", "directly under pod"),
        (
            "defaults: {groups: [{match: {role: [boss]}}]}",
            "defaults.groups[0].match.role",
            "submitter",
        ),
        (
            "defaults: {groups: [{match: {kinds: [RayCronJob]}}]}",
            "defaults.groups[0].match.kinds",
            "RayJob",
        ),
        (
            "defaults: {groups: [{match: {role: submitter},"
            " pod: {containers: [{name: a, image: b}]}}]}",
            "defaults.groups[0].pod.containers",
            "initContainers",
        ),
        (
            "defaults: {job: {ttlSecondsAfterFinish: 1}}",
            "defaults.job.ttlSecondsAfterFinish",
            "ttlSecondsAfterFinished?",
        ),
        (
            "defaults: {job: {activeDeadlineSeconds: 0}}",
            "defaults.job.activeDeadlineSeconds",
            "below 1",
        ),
        ("defaults: {job: {entrypoint: a}}", "defaults.job.entrypoint", "each job"),
        ("images: {rewrite: {docker.io/: example.com}}", "images.rewrite[docker.io/]", "slash"),
        (
            "images: {rewrite: {rayproject/: example.com/}}",
            "images.rewrite[rayproject/]",
            "docker.io/rayproject/",
        ),
        (
            "images: {rewrite: {docker.io/: 'https://example.com/'}}",
            "images.rewrite[docker.io/]",
            "start of an image",
        ),
        ("images: {rewrite: {docker.io/: a.io/Ray/}}", "images.rewrite[docker.io/]", "capital"),
        (
            "images: {rewrite: {index.docker.io/: a.io/}}",
            "images.rewrite[index.docker.io/]",
            "matches no image",
        ),
        (
            """
            defaults: {autoscaler: {resources: {limits: {memory: 512Mi}}}}
            namespaces:
            - match: {names: [a]}
              defaults: {autoscaler: {resources: {requests: {memory: 1Gi}}}}
            """,
            "namespaces[0].defaults.autoscaler.resources.requests.memory",
            "with spec.defaults merged in",
        ),
        ("kueue: {queue: {default: Team_A}}", "kueue.queue.default", "LocalQueue"),
    ],
)
def test_a_bad_default_does_not_load(policy, path, words):
    with pytest.raises(PolicyError) as refusal:
        settings_of(yaml.safe_load(policy))
    ((where, message),) = refusal.value.problems
    assert (render_path(where[1:]), words in message) == (path, True), message


PROBE = {"readinessProbe": {"httpGet": {"port": 52365, "scheme": "HTTPS"}}}


@pytest.mark.parametrize(
    ("pod", "example"),
    [
        (LOGS, {"workerContainer": {"volumeMounts": [{"name": "logs", "mountPath": "/data"}]}}),
        (LOGS, {"workerContainer": PROBE}),
        (
            {"resourceClaims": [{"name": "gpu", "resourceClaimTemplateName": "one"}]},
            {"workerContainer": {"resources": {"claims": [{"name": "gpu"}]}}},
        ),
        (
            {"terminationGracePeriodSeconds": 120},
            {"workerContainer": {"lifecycle": {"preStop": {"sleep": {"seconds": 60}}}}},
        ),
        ({"dnsConfig": {"nameservers": ["10.0.0.10"]}}, {"workerPod": {"dnsPolicy": "None"}}),
        ({"dnsPolicy": "ClusterFirstWithHostNet"}, {"workerPod": {"hostNetwork": True}}),
        ({"hostUsers": False}, {"workerContainer": {"securityContext": {"procMount": "Unmasked"}}}),
    ],
)
def test_an_author_may_rely_on_a_default(pod, example):
    assert findings(**example)
    assert findings(policy={"defaults": {"pod": pod}}, **example) == []


CERTS = {
    "volumes": [{"name": "certs", "configMap": {"name": "company-ca"}}],
    "volumeMounts": [{"name": "certs", "mountPath": "/etc/ssl/certs"}],
    "containers": [
        {"name": "proxy", "image": "a:1", "volumeMounts": [{"name": "certs", "mountPath": "/ca"}]}
    ],
}
OWN_CERTS = {"volumes": [{"name": "certs", "secret": {"secretName": "private"}}]}


@pytest.mark.parametrize("labels", [{}, {"kueue.x-k8s.io/queue-name": "q"}])
def test_a_default_mount_never_shows_an_unrelated_volume_of_the_same_name(labels):
    settings = settings_of({"defaults": {"pod": CERTS}})
    uses = {"volumeMounts": [{"name": "certs", "mountPath": "/tls"}]}
    written = manifest(metadata={"labels": labels}, workerPod=OWN_CERTS, workerContainer=uses)
    cluster = stored_cluster(admit(written, None, settings)[0], settings)
    pod = real_pod(cluster.workers[0])
    ray, proxy = pod["spec"]["containers"]
    assert mounts(ray)["/tls"] == "certs"
    assert mounts(ray)["/etc/ssl/certs"] == mounts(proxy)["/ca"] == "certs-default"
    assert named(pod["spec"]["volumes"], "certs-default")["configMap"] == {"name": "company-ca"}
    assert mutate_pod_of(cluster, pod)["spec"] == pod["spec"]


def test_a_volume_that_the_author_only_declares_replaces_the_default():
    spec = worker(CERTS, workerPod=OWN_CERTS)
    assert mounts(spec["containers"][0])["/etc/ssl/certs"] == "certs"
    assert named(spec["volumes"], "certs") == OWN_CERTS["volumes"][0]


@pytest.mark.parametrize(
    ("default", "pod", "container"),
    [
        ({"resources": {"limits": {"cpu": "9"}}}, {"os": {"name": "windows"}}, {}),
        ({"os": {"name": "linux"}}, {}, {"securityContext": {"windowsOptions": {}}}),
    ],
)
def test_a_default_that_the_pods_system_rules_out_is_left_out(default, pod, container):
    assert worker(default, workerPod=pod, workerContainer=container).keys().isdisjoint(default)


@pytest.mark.parametrize(
    ("written", "kept"), [("runtime/default", True), ("unconfined", False), ("localhost/a", False)]
)
def test_a_seccomp_profile_must_agree_with_the_authors_annotation(written, kept):
    template = {"metadata": {"annotations": {"seccomp.security.alpha.kubernetes.io/pod": written}}}
    default = {"securityContext": {"seccompProfile": {"type": "RuntimeDefault"}, "fsGroup": 1}}
    context = worker(default, worker={"template": template})["securityContext"]
    assert ("seccompProfile" in context, context["fsGroup"]) == (kept, 1)


@pytest.mark.parametrize("labels", [{}, {"kueue.x-k8s.io/queue-name": "q"}])
def test_the_autoscalers_defaults_fit_the_head(labels):
    larger = {"limits": {"cpu": "2"}}
    autoscaler = {"resources": larger, "securityContext": {"runAsNonRoot": True}}
    settings = settings_of({"defaults": {"autoscaler": autoscaler}})

    def sidecar(head):
        scales = {"enableInTreeAutoscaling": True}
        written = manifest(metadata={"labels": labels}, cluster=scales, headPod=head)
        cluster = stored_cluster(admit(written, None, settings)[0], settings)
        return named(real_pod(cluster.head)["spec"]["containers"], "autoscaler")

    assert sidecar({}).items() >= autoscaler.items()
    assert sidecar({"resources": {"limits": {"cpu": "3"}}})["resources"]["limits"]["cpu"] == "500m"
    assert not sidecar({"securityContext": {"runAsUser": 0}})["securityContext"]["runAsNonRoot"]
