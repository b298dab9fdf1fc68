"""Validating a ray.io resource: which findings there are, and which of them deny it."""

from webhook.admission.ratchet import Ratchet, is_routine
from webhook.admission.request import Request, view
from webhook.base.findings import Finding, Severity
from webhook.base.objects import Obj
from webhook.policy import Settings
from webhook.ray.schema import Normaliser, normalise
from webhook.ray.schema.canonical import differs
from webhook.ray.views import Resource
from webhook.rules.engine import find_problems, find_update_problems
from webhook.rules.ruleset import RuleSet
from webhook.rules.severity import as_warning, to_findings, with_severities

MOST_WORKER_GROUPS = 1000
"""A review's time grows with their number, and the size of some gangs with its square."""


def validate(request: Request, rules: RuleSet) -> list[Finding]:
    """Any error denies the request, unless the mode is `audit`."""
    updating = request.old is not None
    resource, faults = request.view(request.obj, stored=updating)
    if request.old is not None and _only_ends_it(request.old, request.obj, resource):
        return []
    if oversize := _too_many_groups(request, resource):
        findings = [oversize]
    elif request.old is None:
        findings = to_findings(find_problems(rules, resource, faults), resource)
    else:
        old, old_faults = request.view(request.old, stored=True)
        ratchet = Ratchet(rules, old, old_faults, resource)
        findings = [
            as_warning(finding, "as before this update")
            if finding.severity is Severity.ERROR and ratchet.excuses(finding.rule, problem)
            else finding
            for problem, finding in with_severities(
                find_problems(rules, resource, faults), resource
            )
        ]
        findings += to_findings(find_update_problems(rules, old, resource), resource)
        if any(each.severity is Severity.ERROR for each in findings) and is_routine(old, resource):
            return [as_warning(each, "a routine update always passes") for each in findings]
    why = _why_only_warn(request, resource)
    return [as_warning(each, why) for each in findings] if why else findings


def audit(
    obj: Obj, settings: Settings, rules: RuleSet, normaliser: Normaliser = normalise
) -> list[Finding]:
    """How a stored object stands against today's rules and policy, whatever the mode."""
    resource, faults = view(obj, settings, "", normaliser, stored=True)
    return to_findings(find_problems(rules, resource, faults), resource)


def _too_many_groups(request: Request, resource: Resource) -> Finding | None:
    """No rule runs on such a cluster, unless it is past the limit already and does not grow."""
    cluster = resource.cluster
    if cluster is None or (count := len(cluster.workers)) <= MOST_WORKER_GROUPS:
        return None
    old = request.old and request.view(request.old, stored=True)[0].cluster
    if old and len(old.workers) >= count:
        return None
    message = f"has {count:,} groups, and raygate admits at most {MOST_WORKER_GROUPS:,}"
    hint = "Use more replicas of fewer groups, or several clusters."
    path = (*cluster.path, "workerGroupSpecs")
    return Finding("limit-exceeded", Severity.ERROR, path, message, hint)


def _only_ends_it(old: Obj, new: Obj, resource: Resource) -> bool:
    """A RayCronJob that is being deleted goes on firing, for as long as a finalizer holds it."""
    if not resource.metadata.get("deletionTimestamp"):
        return False
    return not resource.metadata.get("finalizers") or not differs(old, new, resource.kind, "spec")


def _why_only_warn(request: Request, resource: Resource) -> str:
    settings, user = request.settings, request.username
    if settings.mode == "warn":
        return "an error, but the policy's mode is warn"
    if user in settings.exempt.users or not set(request.groups).isdisjoint(settings.exempt.groups):
        return "an error, but the policy exempts you"
    # The parent was judged. Its operator would retry a refused child for ever, and tell no one.
    is_kuberay = bool(user) and user == settings.kuberay.service_account
    if is_kuberay and resource.kind in ("RayCluster", "RayJob") and resource.controller:
        return "an error, but KubeRay made this for a parent that was admitted"
    return ""
