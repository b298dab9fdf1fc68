"""Finds raygate in a cluster, and the policy that it serves."""

from pathlib import PurePosixPath
from typing import NamedTuple

from webhook.base.objects import Obj, dig, named
from webhook.k8s.flags import flag_values
from webhook.k8s.kinds import CONFIG_MAP, DEPLOYMENT, VALIDATING_WEBHOOKS
from webhook.live.reader import Reader
from webhook.policy import Policy
from webhook.policyfile.parse import PolicyError, parse_policy
from webhook.rules.catalogue import BUILT_IN
from webhook.yamlreader import YamlError, read_documents

NAME = "raygate"
_USUAL_NAMESPACE = "raygate-system"
_POLICY_MAP = "raygate-policy"


class Installed(NamedTuple):
    namespace: str
    deployment: Obj | None
    flags: dict[str, str]
    """Those of `raygate serve`."""
    policy: Policy | None
    """With the flags applied. None if it is not there, may not be read, or is not valid."""
    policy_fault: str = ""


def find_installed(reader: Reader) -> Installed:
    hooks = dig(reader.get(VALIDATING_WEBHOOKS, "", NAME), "webhooks") or [{}]
    namespace = dig(hooks[0], "clientConfig", "service", "namespace") or _USUAL_NAMESPACE
    deployment = reader.get(DEPLOYMENT, namespace, NAME)
    container = named(dig(deployment, "spec", "template", "spec", "containers"), NAME)
    flags = flag_values(container or {})
    files = dig(reader.get(CONFIG_MAP, namespace, _POLICY_MAP), "data") or {}
    text = files.get(PurePosixPath(flags.get("policy", "policy.yaml")).name)
    installed = Installed(namespace, deployment, flags, None)
    if text is None:
        return installed
    document = next(iter(read_documents(text)), None)
    if isinstance(document, YamlError):
        return installed._replace(policy_fault=f"line {document.line}: {document.cause}")
    try:
        policy = parse_policy(document and document.value, BUILT_IN)
    except PolicyError as error:
        return installed._replace(policy_fault=str(error))
    return installed._replace(policy=_with_flags(policy, flags))


def _with_flags(policy: Policy, flags: dict[str, str]) -> Policy:
    policy = policy.overridden(scheduler=flags.get("batch-scheduler"))
    for mode in ("off", "companion", "standalone"):
        if flags.get("reconcile") == mode:
            return policy.overridden(reconcile=mode)
    return policy
