"""Plans what a cluster's pods rely on: Services, the autoscaler's rights and the token."""

from collections.abc import Iterator

from webhook.base.objects import Obj, dig
from webhook.ray.pods.rbac import build_rbac
from webhook.ray.pods.services import build_services
from webhook.ray.views import Cluster
from webhook.reconcile.plan.actions import Action, Create, CreateToken, Delete
from webhook.reconcile.plan.ownership import identity, owned
from webhook.reconcile.plan.podstate import waiting_states


def plan_services_and_rbac(
    cluster: Cluster, existing: list[Obj], pods: list[Obj], *, new_head: bool
) -> Iterator[Action]:
    """Like KubeRay, this creates what is missing, and keeps a user's edits to a Service."""
    wanted = [*build_services(cluster), *build_rbac(cluster)]
    present = {identity(obj) for obj in existing}
    by_kind = {obj["kind"]: obj for obj in wanted}
    for obj in existing:
        why = ""
        if obj["kind"] == "RoleBinding":
            why = _binding_fault(obj, by_kind, present, new_head)
        elif obj["kind"] == "Role" and _lacks_a_rule(obj, by_kind.get("Role", {})):
            why = "it lacks a right that the autoscaler needs"
        if why:
            present.remove(identity(obj))
            yield Delete(obj, why)
    # The account comes before its binding, so if its name is taken, no right is granted.
    for obj in wanted:
        if identity(obj) not in present:
            yield Create(owned(obj, cluster.resource.obj))
    if _has_own_token(cluster) and (new_head or any(map(_may_lack_a_secret, pods))):
        secret = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": cluster.rbac_name}}
        yield CreateToken(owned(secret, cluster.resource.obj))


def _lacks_a_rule(role: Obj, wanted: Obj) -> bool:
    return any(rule not in (role.get("rules") or ()) for rule in wanted.get("rules", ()))


def _binding_fault(
    binding: Obj, by_kind: dict[str, Obj], present: set[tuple[str, str, str]], new_head: bool
) -> str:
    name = binding["metadata"]["name"]
    named_by_author = "Role" in by_kind and "ServiceAccount" not in by_kind
    binds_ours = any(subject["name"] == name for subject in binding.get("subjects", ()))
    if binds_ours and not named_by_author and ("v1", "ServiceAccount", name) not in present:
        return "someone else could take the name of its ServiceAccount"
    # A running head keeps the account that it started with.
    if new_head and binding.get("subjects") != dig(by_kind, "RoleBinding", "subjects"):
        return "the next head does not use its ServiceAccount"
    return ""


def _has_own_token(cluster: Cluster) -> bool:
    return cluster.token_auth and not dig(cluster.spec, "authOptions", "secretName")


def _may_lack_a_secret(pod: Obj) -> bool:
    """We have no right to read Secrets, so this is how we learn that ours is gone."""
    return any(state.get("reason") == "CreateContainerConfigError" for state in waiting_states(pod))
