import json
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from webhook.k8s.kinds import NAMESPACE, POD, RAY_CLUSTER, ROLE, VALIDATING_WEBHOOKS, Kind
from webhook.kube.backoff import backoff
from webhook.kube.client import Client, with_label, with_name
from webhook.kube.errors import (
    AlreadyExistsError,
    ApiError,
    ConflictError,
    CredentialsError,
    NotFoundError,
    NotServedError,
    ThrottledError,
    UnreachableError,
)
from webhook.sandbox.webhooks import wait_until_in_force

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


def test_no_page_of_several_objects_is_over_2_mib(client, namespace):
    # The API server writes each `<` as six bytes, so one object alone is over.
    texts = ["x"] * 3 + ["x" * 900_000] * 5 + ["<" * 500_000] + ["x"] * 20
    for number, text in enumerate(texts):
        client.create(new(CONFIG_MAP, namespace, f"n{number:02}") | {"data": {"x": text}})
    pages = [
        [item["data"]["x"] for item in page["items"]]
        for page in client.pages(CONFIG_MAP, namespace)
    ]
    assert [text for page in pages for text in page] == texts
    assert max(len("".join(page)) for page in pages) < 2 * 2**20
    assert [texts[8]] in pages
    assert len(pages[-1]) > 10


def client_of(control_plane, namespace, folder, **user):
    config = json.loads(control_plane.kubeconfig_for(namespace, "default").read_text())
    config["users"][0]["user"] = user or config["users"][0]["user"]
    (folder / "config").write_text(json.dumps(config))
    return Client.connect(folder / "config")


def test_a_token_file_is_read_again_when_it_changes(control_plane, tmp_path):
    def write_token(namespace):
        config = json.loads(control_plane.kubeconfig_for(namespace, "default").read_text())
        (tmp_path / "token").write_text(config["users"][0]["user"]["token"] + "\n")

    first, second = (control_plane.create_namespace() for _ in range(2))
    write_token(first)
    client = client_of(control_plane, first, tmp_path, tokenFile="token")
    for namespace in (first, second):
        write_token(namespace)
        with pytest.raises(ApiError, match=f"system:serviceaccount:{namespace}:default"):
            client.list(POD)


def webhook_for(label, url):
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["configmaps"]}
    webhook = {
        "name": "silent.raygate.io",
        "clientConfig": {"url": url},
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
        "objectSelector": {"matchLabels": {label: ""}},
        "rules": [rule | {"operations": ["CREATE"]}],
    }
    return new(VALIDATING_WEBHOOKS, "", label) | {"webhooks": [webhook]}


def test_a_throttled_request_is_sent_again_when_the_api_server_says(
    control_plane, client, namespace, tmp_path
):
    api = "flowcontrol.apiserver.k8s.io/v1"
    limited = {
        "nominalConcurrencyShares": 0,
        "borrowingLimitPercent": 0,
        "limitResponse": {"type": "Reject"},
    }
    level = new(Kind(api, "PriorityLevelConfiguration"), "", namespace)
    client.create(level | {"spec": {"type": "Limited", "limited": limited}})
    rule = {
        "subjects": [{"kind": "Group", "group": {"name": f"system:serviceaccounts:{namespace}"}}],
        "resourceRules": [
            {key: ["*"] for key in ("verbs", "apiGroups", "resources", "namespaces")}
        ],
    }
    spec = {"priorityLevelConfiguration": {"name": namespace}, "rules": [rule]}
    client.create(new(Kind(api, "FlowSchema"), "", namespace) | {"spec": spec})
    control_plane.kubectl(
        *f"create rolebinding all -n {namespace} --clusterrole=cluster-admin".split(),
        f"--serviceaccount={namespace}:default",
    )
    throttled = client_of(control_plane, namespace, tmp_path)

    def refusal():
        try:
            throttled.find(CONFIG_MAP, namespace, "a", timeout=1)
        except ThrottledError as error:
            return error

    # A level with no share still runs one request at a time, so a silent webhook holds that one.
    with ThreadPoolExecutor() as pool, socket.create_server(("127.0.0.1", 0)) as silent:
        client.create(webhook_for(namespace, f"https://127.0.0.1:{silent.getsockname()[1]}"))
        wait_until_in_force(control_plane)
        pool.submit(throttled.create, new(CONFIG_MAP, namespace, "slow", labels={namespace: ""}))
        with silent.accept()[0]:
            assert backoff(1, first=0.1, longest=0.1, after=refusal()) >= 1
            started = time.monotonic()
            listed = pool.submit(throttled.list, CONFIG_MAP, namespace)
            time.sleep(0.5)
            assert not listed.done()
    assert listed.result() == []
    assert time.monotonic() - started >= 1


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
