"""Completes a pod from defaults. What its template says wins, and the pod stays valid.

Defaults are written like a pod's spec, with `labels` and `annotations` for its metadata, and
`env`, `envFrom` and `volumeMounts` for its main container.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from webhook.base.objects import Obj, dig, named
from webhook.k8s.containers import CONTAINER_LISTS, all_containers
from webhook.k8s.names import is_label_value
from webhook.k8s.quantity import parse_quantity
from webhook.k8s.requests import pod_request
from webhook.k8s.selectors import one_node_may_suit
from webhook.k8s.volume_names import with_own_volume_names

METADATA_FIELDS = ("labels", "annotations")
CONTAINER_FIELDS = ("env", "envFrom", "volumeMounts")

# What makes two entries of a list the same. In any other list it is `name`.
_LIST_KEYS = {
    "envFrom": ("configMapRef", "secretRef", "prefix"),
    "hostAliases": ("ip",),
    "readinessGates": ("conditionType",),
    "tolerations": ("key", "effect"),
    "topologySpreadConstraints": ("topologyKey",),
    "volumeMounts": ("mountPath",),
}
# How many levels of a mapping merge, if not one. Deeper down, two halves would not make a whole.
_DEPTH = {"affinity": 2, "resources": 0}
# The API server fills these in before it calls a webhook.
_SERVER_DEFAULTS: Obj = {
    "dnsPolicy": "ClusterFirst",
    "enableServiceLinks": True,
    "restartPolicy": "Always",
    "serviceAccountName": "default",
    "terminationGracePeriodSeconds": 30,
}
_SECCOMP = "seccomp.security.alpha.kubernetes.io/pod"
_TOKEN_VOLUME = "kube-api-access-"
_SOURCE_KEYS = ("name", "subPath", "subPathExpr")

Source = tuple[str, ...]
"""The folder that a mount shows."""


def over(first: Obj, second: Obj) -> Obj:
    """Two sets of defaults as one, in which the first wins."""
    return first | {key: _merged(key, first.get(key), value) for key, value in second.items()}


def complete(pod: Obj, template: Obj, defaults: Obj, mains: Sequence[Obj]) -> None:
    """Edits a pod from `editable_pod` in place. `template` is the spec that its author wrote.

    `mains` are the containers that get the container's fields, the main one first.
    """
    metadata, spec = pod["metadata"], pod["spec"]
    defaults = with_own_volume_names(defaults, template)
    defaults = _without_other_seccomp(defaults, metadata["annotations"])
    legal = {key: each for key, each in defaults.get("labels", {}).items() if is_label_value(each)}
    metadata["labels"] = legal | metadata["labels"]
    metadata["annotations"] = defaults.get("annotations", {}) | metadata["annotations"]
    for field, value in defaults.items():
        if field not in (*METADATA_FIELDS, *CONTAINER_FIELDS, *CONTAINER_LISTS, "resources"):
            _fill(spec, template, field, value)
    moved = _moved_volumes(defaults.get("volumeMounts", ()), mains[0] if mains else {})
    for container in mains:
        for field in filter(defaults.get, CONTAINER_FIELDS):
            value = defaults[field]
            if field == "volumeMounts":
                value = _possible(value, moved, container, spec)
            if value:
                container[field] = _merged(field, container.get(field), value)
    for field in CONTAINER_LISTS:
        for sidecar in defaults.get(field, ()):
            _add_container(spec, field, sidecar, moved)
    if "resources" in defaults:  # Last, as it must cover every container.
        _fill(spec, template, "resources", defaults["resources"])


def _without_other_seccomp(defaults: Obj, annotations: dict[str, str]) -> Obj:
    """The API server refuses a profile that differs from the one in the deprecated annotation."""
    profile, written = dig(defaults, "securityContext", "seccompProfile"), annotations.get(_SECCOMP)
    if not (profile and written):
        return defaults
    meant = {"type": "Unconfined" if written == "unconfined" else "RuntimeDefault"}
    if written.startswith("localhost/"):
        meant = {"type": "Localhost", "localhostProfile": written.removeprefix("localhost/")}
    if profile == meant:
        return defaults
    others = {key: each for key, each in defaults["securityContext"].items() if each is not profile}
    return defaults | {"securityContext": others}


def _merged(field: str, own: Any, default: Any) -> Any:
    if isinstance(default, list):
        taken = [_key(field, entry) for entry in own or ()]
        added = [entry for entry in default if _key(field, entry) not in taken]
        # Of two sources that have the same variable, the later one wins.
        return [*added, *(own or ())] if field == "envFrom" else [*(own or ()), *added]
    return _deep(own, default, _DEPTH.get(field, 1))


def _deep(own: Any, default: Any, depth: int) -> Any:
    if own in (None, "", {}):
        return default
    if not (depth and isinstance(default, dict)):
        return own
    return own | {key: _deep(own.get(key), value, depth - 1) for key, value in default.items()}


def _key(field: str, entry: Obj) -> list[Any]:
    values = (entry.get(key) or None for key in _LIST_KEYS.get(field, ("name",)))
    return [each.rstrip("/") if isinstance(each, str) else each for each in values]


def _fill(spec: Obj, template: Obj, field: str, default: Any) -> None:
    before = spec.get(field)
    own = _without_server_defaults(field, before, template.get(field), default)
    # One bad key must not cost the pod the others.
    if field in ("securityContext", "nodeSelector"):
        for key, value in default.items():
            _set_if_valid(spec, field, _merged(field, spec.get(field), {key: value}))
    else:
        _set_if_valid(spec, field, _merged(field, own, default))
    if spec.get(field) == before:
        return
    # The API server has already acted on the value that it filled in.
    if field == "priorityClassName":
        spec.pop("priority", None)
        spec.pop("preemptionPolicy", None)
    elif field == "serviceAccountName" and "serviceAccount" in spec:
        spec["serviceAccount"] = default
    elif field == "automountServiceAccountToken" and not default:
        _unmount_token(spec)


def _without_server_defaults(field: str, value: Any, written: Any, default: Any) -> Any:
    """The pod's value, less what is there only because the API server put it there."""
    if field == "tolerations":
        authors = [_key(field, each) for each in written or ()]
        ours = [key for each in default if (key := _key(field, each)) not in authors]
        return [each for each in value or () if each in default or _key(field, each) not in ours]
    if value is None and written is False:  # Go leaves a false out of the pod.
        return False
    is_filled_in = field == "priorityClassName" or value == _SERVER_DEFAULTS.get(field)
    return None if is_filled_in and written in (None, "") else value


def _unmount_token(spec: Obj) -> None:
    for holder, field in ((spec, "volumes"), *((c, "volumeMounts") for c in all_containers(spec))):
        if entries := holder.get(field):
            holder[field] = [e for e in entries if not e.get("name", "").startswith(_TOKEN_VOLUME)]


def _moved_volumes(mounts: Sequence[Obj], main: Obj) -> dict[Source, Obj]:
    """What the main container has in place of a default mount, where it has nothing else of it.

    A sidecar that reads what the main container writes must follow it there.
    """
    taken = {_key("volumeMounts", each)[0]: each for each in main.get("volumeMounts") or ()}
    moved, kept = {}, set()
    for ours in mounts:
        own = taken.get(_key("volumeMounts", ours)[0])
        if own and own.get("name") != ours["name"]:
            moved[_source(ours)] = {key: own[key] for key in ("name", "subPath") if key in own}
        else:
            kept.add(_source(ours))
    return {source: own for source, own in moved.items() if source not in kept}


def _source(mount: Obj) -> Source:
    return tuple(mount.get(key) or "" for key in _SOURCE_KEYS)


def _followed(mount: Obj, moved: dict[Source, Obj]) -> Obj:
    if not (own := moved.get(_source(mount))):
        return mount
    return {key: each for key, each in mount.items() if key not in _SOURCE_KEYS} | own


def _possible(mounts: list[Obj], moved: dict[Source, Obj], container: Obj, spec: Obj) -> list[Obj]:
    devices = container.get("volumeDevices") or ()
    in_use = {each.get(key) for each in devices for key in ("name", "devicePath")}
    return [
        mount
        for mount in (_followed(each, moved) for each in mounts)
        if named(spec.get("volumes"), mount["name"])
        and in_use.isdisjoint((mount["name"], mount["mountPath"]))
    ]


def _add_container(spec: Obj, field: str, sidecar: Obj, moved: dict[Source, Obj]) -> None:
    if named(all_containers(spec), sidecar["name"]):
        return
    sidecar = dict(sidecar)
    if "volumeMounts" in sidecar:
        sidecar["volumeMounts"] = _possible(sidecar["volumeMounts"], moved, sidecar, spec)
    if spec.get("resources"):  # It shares what the author gave the pod as a whole.
        sidecar.pop("resources", None)
    _set_if_valid(spec, field, [*(spec.get(field) or ()), sidecar])


def _set_if_valid(spec: Obj, field: str, value: Any) -> None:
    after = set(_contradictions(spec | {field: value}))
    if not after or after <= set(_contradictions(spec)):
        spec[field] = value


def _contradictions(spec: Obj) -> Iterator[str]:
    """Fields that are valid alone, but together are refused, or leave the pod with no node."""
    containers = all_containers(spec)
    if "affinity" in spec and not one_node_may_suit(spec):
        yield "nodeSelector"
    if spec.get("hostUsers") is False:
        yield from filter(spec.get, ("hostNetwork", "hostPID", "hostIPC"))
        yield from ("volumeDevices" for each in containers if each.get("volumeDevices"))
    if spec.get("shareProcessNamespace") and spec.get("hostPID"):
        yield "shareProcessNamespace"
    if spec.get("nodeName") and spec.get("schedulingGates"):
        yield "schedulingGates"
    shared = spec.get("securityContext") or {}
    if (system := dig(spec, "os", "name")) == "windows":
        yield from filter(spec.get, ("securityContext", "resources"))
    for name in (each.get("name", "") for each in shared.get("sysctls") or ()):
        if spec.get("hostNetwork" if name.startswith("net") else "hostIPC"):
            yield f"sysctl {name}"
    grace = (_SERVER_DEFAULTS | spec)["terminationGracePeriodSeconds"] or 0
    for each in containers:
        naps = (
            dig(each, "lifecycle", hook, "sleep", "seconds") for hook in ("postStart", "preStop")
        )
        if any((nap or 0) > grace for nap in naps):
            yield f"sleep of {each.get('name')}"
        context = shared | (each.get("securityContext") or {})
        if context.get("runAsNonRoot") and context.get("runAsUser") == 0:
            yield f"user of {each.get('name')}"
        if context.get("procMount") == "Unmasked" and spec.get("hostUsers") is not False:
            yield f"procMount of {each.get('name')}"
        if system == "linux" and "windowsOptions" in context:
            yield f"windowsOptions of {each.get('name')}"
    yield from _port_clashes(spec)
    if spec.get("resources"):
        yield from _over_budget(spec)


def _port_clashes(spec: Obj) -> Iterator[str]:
    on_host: Counter[str] = Counter()
    for container in all_containers(spec):
        for port in container.get("ports") or ():
            inner = port.get("containerPort")
            outer = port.get("hostPort") or (spec.get("hostNetwork") and inner)
            if spec.get("hostNetwork") and outer != inner:
                yield f"mapped port {inner}"
            if outer:
                on_host[f"port {outer}/{port.get('protocol', 'TCP')}"] += 1
    yield from (port for port, uses in on_host.items() if uses > 1)


def _over_budget(spec: Obj) -> Iterator[str]:
    """The pod's own resources must cover its containers'."""
    limits = spec["resources"].get("limits") or {}
    requested = pod_request(spec | {"resources": {}})
    for name, most in (limits | (spec["resources"].get("requests") or {})).items():
        if requested.get(name, 0) > (parse_quantity(most) or 0):
            yield f"requests of {name}"
    for name, most in limits.items():
        own = (dig(each, "resources", "limits", name) or 0 for each in all_containers(spec))
        if any((parse_quantity(each) or 0) > (parse_quantity(most) or 0) for each in own):
            yield f"limits of {name}"
