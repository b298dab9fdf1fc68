import json
import socket
import subprocess
import sys

import pytest

from webhook.k8s.kinds import NAMESPACE, POD, RAY_CLUSTER, ROLE, Kind
from webhook.kube.client import Client, with_label, with_name
from webhook.kube.errors import (
    AlreadyExistsError,
    ApiError,
    ConflictError,
    CredentialsError,
    NotFoundError,
    NotServedError,
    UnreachableError,
)

CONFIG_MAP = Kind("v1", "ConfigMap")


@pytest.fixture(scope="module")
def client(control_plane):
    return Client.connect(control_plane.kubeconfig)


@pytest.fixture
def namespace(control_plane):
    return control_plane.create_namespace()


def new(kind, namespace, name, **metadata):
    metadata = {"namespace": namespace, "name": name, **metadata}
    return {"apiVersion": kind.api_version, "kind": kind.name, "metadata": metadata}


def test_an_object_can_be_created_patched_replaced_and_deleted(client, namespace):
    created = client.create({**new(CONFIG_MAP, namespace, "a"), "data": {"x": "1", "y": "é"}})
    patched = client.patch(created, {"data": {"x": None}})
    assert patched["data"] == {"y": "é"}
    client.replace({**patched, "data": {"z": "3"}})
    assert client.get(CONFIG_MAP, namespace, "a")["data"] == {"z": "3"}
    client.delete(created)
    client.delete(created)
    assert client.find(CONFIG_MAP, namespace, "a") is None


def test_each_refusal_has_its_own_type(client, namespace):
    stale = client.create(new(CONFIG_MAP, namespace, "a"))
    client.patch(stale, {"data": {"x": "1"}})
    attempts = {
        AlreadyExistsError: lambda: client.create(new(CONFIG_MAP, namespace, "a")),
        ConflictError: lambda: client.delete(stale, if_unchanged=True),
        NotFoundError: lambda: client.get(CONFIG_MAP, namespace, "b"),
        NotServedError: lambda: client.get(RAY_CLUSTER, namespace, "a"),
        ApiError: lambda: client.create(new(CONFIG_MAP, namespace, "Not Valid")),
    }
    for expected, attempt in attempts.items():
        with pytest.raises(ApiError) as raised:
            attempt()
        assert raised.type is expected


def test_a_delete_spares_a_successor_of_the_same_name(client, namespace):
    first = client.create(new(CONFIG_MAP, namespace, "a"))
    client.delete(first)
    second = client.create(new(CONFIG_MAP, namespace, "a"))
    with pytest.raises(ConflictError):
        client.delete(first)
    assert client.get(CONFIG_MAP, namespace, "a") == second


def test_a_list_follows_its_pages_and_names_the_kind(client, namespace):
    for number in range(260):
        client.create(new(CONFIG_MAP, namespace, f"n{number}", labels={"odd": str(number % 2)}))
    assert [len(page["items"]) for page in client.pages(CONFIG_MAP, namespace)] == [250, 10]
    odd = client.list(CONFIG_MAP, namespace, with_label("odd", "1"))
    assert [Kind.of(item) for item in odd] == [CONFIG_MAP] * 130


@pytest.mark.parametrize("name", ["a?watch=true", "a#b", "a,b=c", "a\\b", "a b"])
def test_a_name_stays_a_name_in_paths_and_selectors(client, namespace, name):
    client.create(new(ROLE, namespace, "a"))
    role = client.create(new(ROLE, namespace, name))
    assert client.get(ROLE, namespace, name) == role
    assert client.list(ROLE, namespace, with_name(name)) == [role]


def test_a_name_cannot_reach_another_path(client):
    with pytest.raises(ApiError):
        client.get(POD, "default", "../../default")
    for name in ("", ".", ".."):
        with pytest.raises(ValueError, match="not the name of an object"):
            client.get(NAMESPACE, "", name)


def test_a_label_value_cannot_add_terms_to_a_selector():
    with pytest.raises(ValueError, match="not a label value"):
        with_label("ray.io/cluster", "a,b!=c")


def test_a_server_that_never_answers_times_out(control_plane, tmp_path):
    config = json.loads(control_plane.kubeconfig.read_text())
    with socket.create_server(("127.0.0.1", 0)) as silent:
        config["clusters"][0]["cluster"]["server"] = f"https://127.0.0.1:{silent.getsockname()[1]}"
        (tmp_path / "config").write_text(json.dumps(config))
        with pytest.raises(UnreachableError, match="timed out"):
            Client.connect(tmp_path / "config").get(NAMESPACE, "", "default", timeout=0.2)


def test_the_client_takes_its_identity_and_namespace_from_the_kubeconfig(control_plane, namespace):
    client = Client.connect(control_plane.kubeconfig_for(namespace, "default"))
    assert client.namespace == namespace
    with pytest.raises(ApiError, match=f"system:serviceaccount:{namespace}:default") as raised:
        client.list(POD)
    assert raised.value.status == 403


def test_the_users_current_context_is_never_used(control_plane, monkeypatch):
    monkeypatch.setenv("KUBECONFIG", str(control_plane.kubeconfig))
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)
    assert Client.connect(None) is None


@pytest.mark.parametrize("text", [None, "", "[", "- a list", "kind: Config"])
def test_an_unusable_kubeconfig_is_named(tmp_path, text):
    path = tmp_path / "broken"
    if text is not None:
        path.write_text(text)
    with pytest.raises(CredentialsError, match=f"cannot load credentials from {path}"):
        Client.connect(path)


def test_importing_the_client_does_not_import_the_kubernetes_package():
    code = "import sys, webhook.kube.client; print('kubernetes' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
