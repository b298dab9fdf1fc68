"""What `authOptions` and `tlsOptions` add to a cluster's pods."""

from webhook.base.objects import Obj, dig
from webhook.ray.pods.containers import (
    WAIT_FOR_TLS,
    copied_fields,
    extend_if_absent,
    field_ref,
    fixed_resources,
    literal,
)
from webhook.ray.views import Cluster, Group

TOKEN_KEY = "auth_token"
TLS_VOLUME = "ray-tls"
TLS_PATH = "/etc/ray/tls"
TLS_ENV = (
    literal("RAY_USE_TLS", "1"),
    literal("RAY_TLS_SERVER_CERT", f"{TLS_PATH}/tls.crt"),
    literal("RAY_TLS_SERVER_KEY", f"{TLS_PATH}/tls.key"),
    literal("RAY_TLS_CA_CERT", f"{TLS_PATH}/ca.crt"),
)

_TLS_MOUNT = {"name": TLS_VOLUME, "mountPath": TLS_PATH, "readOnly": True}
TOKEN_VOLUME = {
    "name": "ray-token",
    "projected": {"sources": [{"serviceAccountToken": {"path": "token"}}]},
}
_TOKEN_MOUNT = {
    "name": "ray-token",
    "mountPath": "/var/run/secrets/ray.io/serviceaccount",
    "readOnly": True,
}
_WAIT_FOR_OWN_ADDRESS = (
    f"until openssl x509 -in {TLS_PATH}/tls.crt -noout -checkip $POD_IP | grep 'does match';"
    " do sleep 5; done"
)


def uses_kubernetes_tokens(cluster: Cluster) -> bool:
    return cluster.token_auth and bool(dig(cluster.spec, "authOptions", "enableK8sTokenAuth"))


def uses_tls(cluster: Cluster) -> bool:
    return bool(dig(cluster.spec, "tlsOptions", "enabled"))


def token_secret_name(cluster: Cluster) -> str:
    return dig(cluster.spec, "authOptions", "secretName") or cluster.rbac_name


def add_token_auth(container: Obj, cluster: Cluster) -> None:
    if not cluster.token_auth:
        return
    if uses_kubernetes_tokens(cluster):
        credential = literal("RAY_ENABLE_K8S_TOKEN_AUTH", "true")
        extend_if_absent(container, "volumeMounts", _TOKEN_MOUNT)
    else:
        source = {"secretKeyRef": {"name": token_secret_name(cluster), "key": TOKEN_KEY}}
        credential = {"name": "RAY_AUTH_TOKEN", "valueFrom": source}
    extend_if_absent(container, "env", literal("RAY_AUTH_MODE", "token"), credential)


def add_tls(container: Obj, cluster: Cluster) -> None:
    if uses_tls(cluster):
        extend_if_absent(container, "env", *TLS_ENV)
        mounts = container.get("volumeMounts", ())
        if all(mount.get("mountPath") != TLS_PATH for mount in mounts):
            extend_if_absent(container, "volumeMounts", _TLS_MOUNT)


def add_credential_volumes(pod_spec: Obj, group: Group) -> None:
    """The volumes that `add_token_auth` and `add_tls` mount."""
    cluster = group.cluster
    if uses_kubernetes_tokens(cluster):
        extend_if_absent(pod_spec, "volumes", TOKEN_VOLUME)
    if uses_tls(cluster):
        secret = {"secretName": f"ray-{group.node_type}-secret-{cluster.name}"}
        extend_if_absent(pod_spec, "volumes", {"name": TLS_VOLUME, "secret": secret})


def wait_for_tls(group: Group) -> Obj:
    """The init container that holds a pod until its certificate names its address."""
    return {
        "name": WAIT_FOR_TLS,
        **copied_fields(group.container, "image", "imagePullPolicy", "securityContext"),
        "command": ["sh", "-c"],
        "args": [_WAIT_FOR_OWN_ADDRESS],
        "env": [field_ref("POD_IP", "status.podIP")],
        "volumeMounts": [_TLS_MOUNT],
        "resources": fixed_resources("50m", "64Mi"),
    }
