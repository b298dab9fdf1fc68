"""Puts each manifest through the steps that an API server with raygate's webhooks would."""

from dataclasses import replace
from typing import NamedTuple

from webhook import admission
from webhook.admission.request import view
from webhook.base.findings import Finding, Severity
from webhook.base.objects import Obj, dig
from webhook.cli.manifests import Inputs, Manifest
from webhook.cli.report import Located, Verdict
from webhook.policy import Policy, Settings
from webhook.ray.schema import normalise, normalise_compiled, unknown_fields
from webhook.ray.views import API_GROUP, Resource, labels
from webhook.rules.catalogue import BUILT_IN
from webhook.rules.offline.written import (
    Written,
    WrittenPolicy,
    meant_kind,
    policy_rule,
    written_rule,
)
from webhook.rules.severity import as_finding, to_findings

Identity = tuple[str, str, str]

# An update cannot change these, so the API server fills them in from the stored object.
_SET_BY_SERVER = ("uid", "creationTimestamp", "deletionTimestamp")
_WORTH_COMPILING = 100  # resources


class Admitted(NamedTuple):
    verdict: Verdict
    obj: Obj
    """With raygate's mutations, whether or not it would be denied."""
    settings: Settings

    @property
    def resource(self) -> Resource:
        return view(self.obj, self.settings, self.verdict.namespace, stored=is_stored(self.obj))[0]


class Checker:
    def __init__(
        self, policy: Policy, namespace: str, inputs: Inputs, old: Inputs, crds: list[Manifest]
    ) -> None:
        self._policy = policy.overridden(reconcile=policy.reconcile or "companion")
        self._namespace = namespace
        many = len(inputs.resources) >= _WORTH_COMPILING
        self._normalise = normalise_compiled if many else normalise
        self._namespace_labels = old.namespace_labels | inputs.namespace_labels
        self._old = {self._identity(manifest): manifest for manifest in old.resources}
        self._crds = {crd.text("spec", "names", "kind"): crd.obj for crd in crds}

    def admit(self, manifest: Manifest) -> Admitted:
        kind, namespace, name = identity = self._identity(manifest)
        settings = self._policy.for_namespace(namespace, self._namespace_labels.get(namespace))
        obj = _as_received(manifest, identity)
        normal, faults = self._normalise(obj)
        findings = self._offline_findings(manifest, Resource(normal, settings, namespace))
        obj = obj if faults else normal  # With the CRD's defaults, as a webhook would get it.
        old = self._stored(identity, settings)
        if old:
            obj = _as_update(obj, old)
        request = admission.Request(obj, old, namespace, settings, normaliser=self._normalise)
        obj = admission.mutate(request)
        reviewed = admission.validate(request._replace(obj=obj), BUILT_IN)
        # The webhook denies nothing in audit mode, so neither does this.
        findings += map(_as_warning, reviewed) if settings.mode == "audit" else reviewed
        name = name or manifest.text("metadata", "generateName")
        verdict = Verdict(manifest.file, kind, namespace, name, _located(manifest, findings))
        return Admitted(verdict, obj, settings)

    def _identity(self, manifest: Manifest) -> Identity:
        namespace = manifest.text("metadata", "namespace") or self._namespace
        return meant_kind(manifest.obj) or "", namespace, manifest.text("metadata", "name")

    def _offline_findings(self, manifest: Manifest, resource: Resource) -> list[Finding]:
        crd = self._crds.get(resource.kind)
        unknown = unknown_fields(manifest.obj | {"kind": resource.kind}, crd)
        written = Written(manifest.document, resource, unknown, crd)
        return to_findings(BUILT_IN.run(written_rule, written), resource)

    def _stored(self, identity: Identity, settings: Settings) -> Obj | None:
        """The object that `--old` says is in the cluster."""
        _, namespace, name = identity
        if not name or identity not in self._old:
            return None
        obj = _as_received(self._old[identity], identity)
        if not is_stored(obj):
            obj = admission.mutate(admission.Request(obj, None, namespace, settings))
        return normalise(obj)[0]


def is_stored(obj: Obj) -> bool:
    """Whether it was read from a cluster, so that its scheduling has been decided."""
    metadata = obj.get("metadata")
    return bool(dig(metadata, "uid") or dig(metadata, "annotations", labels.SCHEDULING_RECORD))


def check_policy(manifest: Manifest) -> Verdict:
    from webhook.policyfile.parse import PolicyError, parse_policy  # only a policy needs pydantic

    faults = []
    try:
        parse_policy(manifest.obj, BUILT_IN)
    except PolicyError as error:
        faults = error.problems
    found = BUILT_IN.run(policy_rule, WrittenPolicy(manifest.document, faults))
    findings = [as_finding(rule, problem, rule.severity) for rule, problem in found]
    name = manifest.text("metadata", "name")
    return Verdict(manifest.file, "Policy", "", name, _located(manifest, findings))


def _as_received(manifest: Manifest, identity: Identity) -> Obj:
    """A slip in `kind` or `apiVersion` is reported once, and hides no other finding."""
    kind, namespace, _ = identity
    obj = manifest.obj | {"apiVersion": f"{API_GROUP}/v1", "kind": kind}
    if isinstance(metadata := obj.get("metadata"), dict) and not metadata.get("namespace"):
        obj["metadata"] = metadata | {"namespace": namespace}
    return obj


def _as_update(obj: Obj, old: Obj) -> Obj:
    kept = {key: old["metadata"][key] for key in _SET_BY_SERVER if key in old["metadata"]}
    return obj | {"metadata": obj["metadata"] | kept}


def _as_warning(finding: Finding) -> Finding:
    return replace(finding, severity=Severity.WARNING)


def _located(manifest: Manifest, findings: list[Finding]) -> list[Located]:
    located = (Located(manifest.document.line_of(each.path), each) for each in findings)
    return sorted(located, key=lambda each: each.line)
