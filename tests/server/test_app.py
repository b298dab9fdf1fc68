"""The routes of a running server."""

import json
import re
from base64 import b64decode

import jsonpatch
import pytest

from tests.support.builders import findings, manifest
from tests.support.chart import only, rendered
from tests.support.reviews import pod_of, review
from tests.support.served import MountedPolicy, log_entries, metric
from webhook import admission
from webhook.base.paths import render_path
from webhook.policy import Settings

ROUTES = ["/validate", "/mutate", "/mutate-pod"]
BROKEN = {"worker": {"minReplicas": 5}, "headContainer": {"resources": {"limits": {"cpu": "-1"}}}}
POD = pod_of(manifest(metadata={"uid": "1"}))


@pytest.fixture(scope="module")
def server(start_server, workspace):
    overrides = [{"match": {"names": [mode]}, "mode": mode} for mode in ("warn", "audit")]
    policy = MountedPolicy(workspace.folder / "policy", {"namespaces": overrides})
    return start_server(f"--policy={policy.file}", "--log-level=debug")


def answer(server, route, body):
    status, reply = server.request("POST", route, body)
    response = reply.pop("response")
    assert (status, reply) == (200, {"apiVersion": body["apiVersion"], "kind": "AdmissionReview"})
    assert response.pop("uid") == body["request"]["uid"]
    return response


def logged(server, uid):
    return [entry for entry in log_entries(server) if entry.get("uid") == uid]


def test_a_good_cluster_is_allowed_and_no_more_is_said(server):
    assert answer(server, "/validate", review(manifest())) == {"allowed": True}


def test_every_error_is_a_cause(server):
    errors = [each for each in findings(**BROKEN) if each.severity == "error"]
    response = answer(server, "/validate", review(manifest(**BROKEN)))
    assert (response["allowed"], response["status"]["code"]) == (False, 422)
    causes = response["status"]["details"]["causes"]
    assert len(causes) == len(errors) > 1
    for cause, error in zip(causes, errors, strict=True):
        assert cause["field"] == render_path(error.path)
        assert cause["message"].endswith(f"{error.hint} [{error.rule}]")


def test_an_update_is_judged_against_the_old_object(server):
    assert answer(server, "/validate", review(manifest(**BROKEN), manifest(**BROKEN)))["allowed"]
    assert not answer(server, "/validate", review(manifest(**BROKEN), manifest()))["allowed"]


def test_warn_mode_turns_causes_into_warnings(server):
    response = answer(server, "/validate", review(manifest(**BROKEN), namespace="warn"))
    assert response["allowed"]
    assert len(response["warnings"]) == len(findings(**BROKEN))


def test_audit_mode_only_logs_and_counts(server):
    body = review(manifest(**BROKEN), namespace="audit", uid="audited")
    assert answer(server, "/mutate", body) == answer(server, "/validate", body) == {"allowed": True}
    assert answer(server, "/mutate-pod", review(POD, namespace="audit")) == {"allowed": True}
    (entry,) = (each for each in logged(server, "audited") if each["level"] == "info")
    assert (entry["outcome"], entry["object"], entry["user"]) == ("audited", "audit/demo", "alice")
    assert {each["rule"] for each in entry["findings"]} == {f.rule for f in findings(**BROKEN)}
    assert metric(server, "raygate_reviews_total", route="/validate", outcome="audited") == 1


def test_the_patch_makes_the_core_s_object_and_a_second_pass_has_none(server):
    cluster = manifest(cluster={"enableInTreeAutoscaling": True})
    response = answer(server, "/mutate", review(cluster))
    assert response["patchType"] == "JSONPatch"
    patched = jsonpatch.apply_patch(cluster, json.loads(b64decode(response["patch"])))
    request = admission.Request(cluster, None, "default", Settings(reconcile="off"))
    assert patched == admission.mutate(request)
    assert answer(server, "/mutate", review(patched)) == {"allowed": True}


def test_without_a_cluster_a_ray_pod_passes_with_a_warning(server):
    assert answer(server, "/mutate-pod", review(POD))["warnings"] == [
        "raygate left this pod unchanged: it has no cluster to read the RayCluster from"
    ]


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    "body",
    [
        review({"apiVersion": "v1", "kind": "ConfigMap"}),
        review(manifest(**BROKEN) | {"apiVersion": "example.com/v1"}),
        review(manifest(**BROKEN), manifest(), subResource="status"),
        review(manifest(), manifest(**BROKEN), operation="DELETE", object=None),
        review(POD | {"metadata": {"name": "web"}}),
        review(POD, POD),
    ],
    ids=["other kind", "other group", "status", "delete", "other pod", "pod update"],
)
def test_what_is_not_ours_to_judge_passes_untouched(server, route, body):
    assert answer(server, route, body) == {"allowed": True}


@pytest.mark.parametrize(
    ("body", "why"),
    [
        (b"", "the body is not JSON"),
        (b'{"kind": "\xff"}', "the body is not JSON"),
        (b'{"a": 1e999999999}', "the body is not JSON"),
        ([], "the body: Input should be a valid dictionary"),
        (review(POD) | {"apiVersion": "admission.k8s.io/v1beta1"}, "apiVersion: Input should be"),
        (review(POD) | {"request": None}, "request: Input should be a valid dictionary"),
        (review(POD, uid=""), "request.uid: String should have at least 1 character"),
        (review(POD, uid=7), "request.uid: Input should be a valid string"),
        (review(POD, operation=["CREATE"]), "request.operation: Input should be 'CREATE', "),
        (review(POD, kind={}), "request.kind.kind: Field required"),
        (review(POD, kind={"kind": ["Pod"]}), "request.kind.kind: Input should be a valid string"),
        (review(POD, object=None), "request.object is missing from this CREATE"),
        (review(POD, object="pod"), "request.object: Input should be a valid dictionary"),
        (review(POD, userInfo={"groups": [1]}), "request.userInfo.groups[0]: Input should be"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_review_gets_a_400_that_says_why(server, body, why):
    for route in ROUTES:
        status, reply = server.request("POST", route, body)
        assert (status, reply["kind"]) == (400, "Status")
        assert reply["message"].startswith(why)


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("GET", "/healthz", 200),
        ("GET", "/validate", 405),
        ("POST", "/validate/", 404),
        ("GET", "/docs", 404),
    ],
)
def test_other_requests(server, method, path, status):
    assert server.request(method, path).status == status


def test_the_log_has_the_review_s_uid_and_none_of_its_values(server):
    env = [{"name": "TOKEN", "value": "hunter2"}, {"name": "TOKEN", "value": "hunter2"}]
    cluster = manifest(
        metadata={"name": "a\n\x1b[2J"},
        head={"rayStartParams": {"redis-password": "hunter2; x", "num-cpus": "hunter2"}},
        headContainer={"env": env},
    )
    for route in ("/mutate", "/validate"):
        answer(server, route, review(cluster, uid="secretive"))
    assert {entry["object"] for entry in logged(server, "secretive")} == {"default/a\n\x1b[2J"}
    assert "hunter2" not in server.process.log()
    assert "\x1b" not in server.process.log()


def test_a_review_is_counted_timed_and_its_findings_tallied(server):
    rule = findings(**BROKEN)[0].rule
    series = [
        ("raygate_reviews_total", {"route": "/validate", "outcome": "denied"}),
        ("raygate_review_duration_seconds_count", {"route": "/validate"}),
        ("raygate_findings_total", {"rule": rule}),
        ("raygate_reviews_in_flight", {}),
    ]
    before = [metric(server, name, **labels) for name, labels in series]
    answer(server, "/validate", review(manifest(**BROKEN)))
    after = [metric(server, name, **labels) for name, labels in series]
    assert [new - old for old, new in zip(before, after, strict=True)] == [1, 1, 1, 0]


def test_the_chart_s_alerts_use_metrics_that_exist(server):
    alerts = only(rendered(alerts={"enabled": True}, reconcile="off"), "PrometheusRule")
    used = set(re.findall(r"raygate_\w+", json.dumps(alerts)))
    assert used
    assert used <= set(
        re.findall(r"^(?:# TYPE )?(raygate_\w+)", server.request("GET", "/metrics").body, re.M)
    )
