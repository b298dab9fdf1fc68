import pytest

from tests.support.views import cluster_of
from webhook.ray.pods.build import build_pod
from webhook.ray.pods.services import build_services


def services(**example):
    return {each["metadata"]["name"]: each for each in build_services(cluster_of(**example))}


def ports(service):
    return {port["name"]: port["port"] for port in service["spec"]["ports"]}


@pytest.mark.parametrize(
    ("declared", "expected"),
    [
        ([], {"client": 10001, "dashboard": 8265, "gcs-server": 6379, "serve": 8000}),
        ([{"containerPort": 6379}], {"6379-port": 6379}),
        ([{"name": "metrics", "containerPort": 9}], {"metrics": 9}),
    ],
)
def test_any_declared_port_turns_off_the_default_ones(declared, expected):
    service = services(headContainer={"ports": declared})["demo-head-svc"]
    assert ports(service) == {"metrics": 8080} | expected


@pytest.mark.parametrize(
    ("head", "kind", "headless"),
    [
        ({}, "ClusterIP", True),
        ({"serviceType": "NodePort"}, "NodePort", False),
        ({"headService": {}}, "ClusterIP", False),
    ],
)
def test_the_head_service_is_headless_unless_the_author_has_a_say(head, kind, headless):
    spec = services(head=head)["demo-head-svc"]["spec"]
    assert (spec["type"], spec.get("clusterIP") == "None") == (kind, headless)


def test_a_given_head_service_keeps_its_name_and_still_selects_the_head():
    given = {"metadata": {"name": "own"}, "spec": {"selector": {"a": "b"}}}
    template = {"metadata": {"labels": {"app.kubernetes.io/name": "own"}}}
    cluster = cluster_of(head={"headService": given, "template": template})
    [service] = build_services(cluster)
    head, worker = (build_pod(group)["metadata"]["labels"].items() for group in cluster.groups)
    assert service["metadata"]["name"] == "own"
    assert service["spec"]["selector"].items() <= head
    assert not service["spec"]["selector"].items() <= worker


def test_a_multi_host_group_gets_a_headless_service():
    spec = services(worker={"numOfHosts": 2})["demo-headless"]["spec"]
    assert spec["clusterIP"] == "None"
    assert spec["selector"] == {"ray.io/cluster": "demo", "ray.io/node-type": "worker"}


def test_a_cluster_gets_a_serve_service_only_if_it_asks():
    assert services().keys() == {"demo-head-svc"}
    asking = services(metadata={"annotations": {"ray.io/enable-serve-service": "true"}})
    assert ports(asking["demo-serve-svc"]) == {"serve": 8000}
