"""The pure heart of the loop: a cluster and what exists for it in, actions out."""

from dataclasses import replace

from webhook.admission import stored_cluster
from webhook.base.objects import Obj, dig
from webhook.k8s.kinds import Kind
from webhook.policy import Settings
from webhook.ray.pods.restart import recreates
from webhook.ray.schema import normalise_compiled
from webhook.ray.views import Cluster, labels
from webhook.ray.views.feature_gates import KUBERAY, MULTIKUEUE
from webhook.reconcile.plan.actions import Action, Delete, Notice, Observed, Plan
from webhook.reconcile.plan.gangs import has_bundle, plan_gangs, retire_bundle
from webhook.reconcile.plan.ownership import (
    describe,
    is_kuberays,
    is_leftover,
    is_ours,
    label,
    owned,
)
from webhook.reconcile.plan.pods import PodPlanner
from webhook.reconcile.plan.podstate import has_condition, has_ended, is_terminating
from webhook.reconcile.plan.recreate import must_recreate, rehash
from webhook.reconcile.plan.replicas import deletions
from webhook.reconcile.plan.services_and_rbac import plan_services_and_rbac
from webhook.reconcile.plan.status import SUSPENDED, SUSPENDING
from webhook.reconcile.plan.unrunnable import why_unrunnable
from webhook.schedulers import companion_objects

_WAITING_FOR_GANG = Notice(
    "WaitingForGang",
    "Workers above minReplicas will be created once the gang is scheduled: until then, one that"
    " does not fit would make Koordinator reject the whole gang.",
    warning=False,
)


def plan(observed: Observed, settings: Settings, *, standalone: bool) -> Plan:
    stored = observed.cluster
    if stored and is_terminating(stored):
        return Plan()  # The garbage collector is at work, and may be told to orphan.
    if leftovers := _leftovers(observed, standalone):
        # They would take a new cluster's names and answer to its selectors, so it waits.
        return Plan(removals=deletions(leftovers, "its cluster is gone"))
    if stored is None:
        return Plan()
    if dig(stored, "spec", "managedBy") == MULTIKUEUE:
        return Plan(notices=[_left_alone("MultiKueue runs it elsewhere")] if standalone else [])
    rival = _sign_of_kuberay(observed, stored) if standalone else ""
    if standalone and not rival:
        return _standalone_plan(_view(stored, settings), stored, observed)
    # KubeRay resumes only on an explicit `suspend: false`.
    still_suspended = has_condition(stored, SUSPENDED) and "suspend" not in stored.get("spec", {})
    cluster = _view(stored, settings, suspended=still_suspended)
    pods = [pod for pod in observed.pods if label(pod, labels.NODE_TYPE) in ("head", "worker")]
    wanted, existing = _gangs(cluster, observed)
    return Plan(
        gangs=plan_gangs(wanted, existing, pods, stopping=cluster.suspended),
        notices=[_left_alone(rival)] if rival else [],
    )


def _view(stored: Obj, settings: Settings, *, suspended: bool = False) -> Cluster:
    spec = stored.get("spec", {})
    # A suspension that has begun is completed, even if the cluster is resumed meanwhile.
    if suspended or has_condition(stored, SUSPENDING):
        spec = {**spec, "suspend": True}
    cluster = stored_cluster({**stored, "spec": spec}, settings, normalise_compiled)
    assert cluster is not None
    return cluster


def _leftovers(observed: Observed, standalone: bool) -> list[Obj]:
    uid = dig(observed.cluster, "metadata", "uid")
    ours_to_delete = [*observed.pods, *observed.objects] if standalone else observed.objects
    return [obj for obj in ours_to_delete if is_leftover(obj, uid)]


def _sign_of_kuberay(observed: Observed, stored: Obj) -> str:
    if dig(stored, "spec", "managedBy") == KUBERAY:
        return "spec.managedBy names KubeRay"
    if observed.kuberay_is_running:
        return "KubeRay is running (its Lease ray-operator-leader is being renewed)"
    uid = stored["metadata"]["uid"]
    theirs = (obj for obj in (*observed.objects, *observed.pods) if is_kuberays(obj, uid))
    return next((f"KubeRay manages it (it made {describe(obj)})" for obj in theirs), "")


def _left_alone(why: str) -> Notice:
    return Notice("ManagedElsewhere", f"raygate makes no pods for this cluster: {why}.", False)


def _gangs(cluster: Cluster, observed: Observed) -> tuple[list[Obj], list[Obj]]:
    """The PodGroups that it should have, and those of ours that it has."""
    wanted = [owned(group, cluster.resource.obj) for group in companion_objects(cluster)]
    ours = (obj for obj in observed.objects if is_ours(obj, cluster.uid))
    return wanted, [obj for obj in ours if obj["kind"] == "PodGroup"]


def _standalone_plan(cluster: Cluster, stored: Obj, observed: Observed) -> Plan:
    pods = [pod for pod in observed.pods if is_ours(pod, cluster.uid)]
    unrunnable = why_unrunnable(cluster)
    restarting = not unrunnable and must_recreate(stored["spec"], pods)
    wanted, existing = _gangs(cluster, observed)
    gangs = plan_gangs(wanted, existing, pods, stopping=cluster.suspended or restarting)
    base = Plan(gangs=gangs, unrunnable=unrunnable, status_of=cluster)
    if cluster.suspended:
        return replace(base, removals=deletions(pods, "the cluster is suspended"))
    if unrunnable:
        return replace(base, gangs=[])  # What runs is left running until the spec is mended.
    if restarting:
        retired = retire_bundle(existing) if all(map(is_terminating, pods)) else []
        return replace(base, removals=deletions(pods, "the spec changed"), gangs=gangs + retired)
    planner = PodPlanner(cluster, stored, pods)
    # Without its CRD there is no Koordinator, and so nothing to wait for.
    possible = [group for group in wanted if Kind.of(group) not in observed.missing_kinds]
    gang_only = has_bundle(possible) and not planner.gang_is_bound()
    head, removals = planner.new_head(), list(planner.removals())
    objects = [obj for obj in observed.objects if is_ours(obj, cluster.uid)]
    holds_back = gang_only and any(0 < each.floor < each.desired_pods for each in cluster.workers)
    return replace(
        base,
        removals=removals,
        gangs=gangs + (rehash(stored["spec"], pods) if recreates(cluster.spec) else []),
        head=[*plan_services_and_rbac(cluster, objects, pods, new_head=bool(head)), *head],
        workers=planner.new_workers(gang_only=gang_only),
        notices=[*_replacements(removals), *([_WAITING_FOR_GANG] if holds_back else [])],
    )


def _replacements(removals: list[Action]) -> list[Notice]:
    """A failed pod takes its evidence with it, so leave some."""
    return [
        Notice("PodFailed", f"{describe(action.obj)} is being replaced: {action.why}.")
        for action in removals
        if isinstance(action, Delete) and has_ended(action.obj)
    ]
