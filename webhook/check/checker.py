"""Makes an admission request of each manifest, and gives its findings their lines."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import PurePath
from typing import NamedTuple

from webhook import admission
from webhook.admission.policy_examples import example_faults
from webhook.base.findings import Finding
from webhook.base.objects import Obj, dig
from webhook.base.redaction import without_values
from webhook.check.report import Verdict, locate
from webhook.check.safe_edits import with_safe_edits
from webhook.policy import Policy, Settings
from webhook.policyfile.loader import SECOND_POLICY, parse_document
from webhook.ray.views import API_GROUP
from webhook.rules.catalogue import BUILT_IN
from webhook.rules.findings import as_finding
from webhook.rules.offline.source_document import PolicyDocument, meant_kind, policy_rule
from webhook.sources.files import Origin
from webhook.sources.manifests import Manifest

LabelsOf = Callable[[str], Mapping[str, str] | None]


def unknown_labels(namespace: str) -> None:
    """The `LabelsOf` of a run that has read no Namespace."""


class ResourceKey(NamedTuple):
    kind: str
    namespace: str
    name: str


class Checked(NamedTuple):
    manifest: Manifest
    result: admission.DryRun
    verdict: Verdict


class Checker:
    def __init__(
        self,
        policy: Policy,
        namespace: str = "default",
        old: Sequence[Manifest] = (),
        crds: Sequence[Obj] = (),
        labels_of: LabelsOf = unknown_labels,
        new: Sequence[Manifest] = (),
    ) -> None:
        """`policy` is the effective one, and `namespace` that of manifests that name none.

        `labels_of` gives a namespace's labels, or None if nothing says what they are.
        `new` is all that will be checked, so that no resource takes another's old version.
        """
        self.policy = policy
        self.labels_of = labels_of
        self._namespace = namespace
        self._old: dict[ResourceKey, list[Manifest]] = defaultdict(list)
        for manifest in old:
            self._old[self._key(manifest)].append(manifest)
        # For each old resource, by its key and file: how close its nearest successor is.
        self._claims: dict[tuple[ResourceKey, Origin], tuple[int, int]] = {}
        for manifest in new:
            if own := _closest(manifest, self._namesakes(manifest)):
                claim, which = _closeness(manifest, own), (self._key(own), own.file.origin)
                self._claims[which] = max(claim, self._claims.get(which, claim))
        self._old_namespaces: dict[tuple[str, str], list[str]] = defaultdict(list)
        for key in self._old:
            self._old_namespaces[key.kind, key.name].append(key.namespace)
        self._crds = {dig(crd, "spec", "names", "kind"): crd for crd in crds}

    def check(self, manifest: Manifest) -> Checked:
        kind, namespace, name = self._key(manifest)
        settings = self.policy.for_namespace(namespace, self.labels_of(namespace))
        result = self._dry_run(manifest, settings)
        findings = with_safe_edits(manifest, result.findings, partial(self._enforced, settings))
        name = name or manifest.text("metadata", "generateName")
        namespace, name = without_values(namespace), without_values(name)
        verdict = Verdict(manifest.file.origin, kind, namespace, name, locate(manifest, findings))
        return Checked(manifest, result, verdict)

    def old_namespaces(self, manifest: Manifest) -> list[str]:
        """Where a manifest that names no namespace and has no old version may have one."""
        key = self._key(manifest) if self._old else None
        if not key or not key.name or manifest.namespace or key in self._old:
            return []
        return self._old_namespaces.get((key.kind, key.name), [])

    def _enforced(self, settings: Settings, manifest: Manifest) -> list[Finding]:
        """A milder mode would hide the errors that a repair brings."""
        return self._dry_run(manifest, replace(settings, mode="enforce")).findings

    def _dry_run(self, manifest: Manifest, settings: Settings) -> admission.DryRun:
        key = self._key(manifest)
        old = self._old_version(manifest, key)
        request = admission.Request(
            as_sent(manifest, key.namespace),
            as_sent(old, key.namespace) if old else None,
            key.namespace,
            settings,
            crd=self._crds.get(key.kind),
        )
        return admission.dry_run(request, source_of(manifest, old))

    def _key(self, manifest: Manifest) -> ResourceKey:
        kind, name = meant_kind(manifest.obj) or "", manifest.text("metadata", "name")
        return ResourceKey(kind, manifest.namespace or self._namespace, name)

    def _old_version(self, manifest: Manifest, key: ResourceKey) -> Manifest | None:
        """If several old resources have this name, take the one whose file path is closest.

        One that lives on in a closer file is that file's old version, and not this one's.
        """
        free = [
            each
            for each in self._namesakes(manifest)
            if _closeness(manifest, each) >= self._claims.get((key, each.file.origin), (0, 0))
        ]
        return _closest(manifest, free)

    def _namesakes(self, manifest: Manifest) -> list[Manifest]:
        key = self._key(manifest)
        candidates = self._old.get(key, [])
        if not key.name:  # With a generated name, any change makes a new resource.
            is_named = manifest.text("metadata", "generateName")
            candidates = [each for each in candidates if is_named and each.obj == manifest.obj]
        return candidates


def check_policy(
    manifest: Manifest, in_force: Policy | None = None, *, follows_another: bool = False
) -> Verdict:
    """The file may be one of several, and name the custom rules of the policy `in_force`.

    `follows_another` says that an earlier document of the same file is a Policy too.
    """
    everywhere = in_force.every_settings if in_force else ()
    custom = [rule.full_name for each in everywhere for rule in each.custom]
    policy, faults = parse_document(manifest.document, custom)
    subject = PolicyDocument(faults)
    if policy:
        subject = PolicyDocument(list(example_faults(policy)), policy.notices)
    # Only the ConfigMaps of several clusters have a reason to share a file.
    if follows_another and manifest.holder is None:
        subject = subject._replace(faults=[((), SECOND_POLICY), *subject.faults])
    findings = [as_finding(*each, manifest.obj) for each in BUILT_IN.run(policy_rule, subject)]
    name = manifest.text("metadata", "name")
    return Verdict(manifest.file.origin, "Policy", "", name, locate(manifest, findings))


def source_of(manifest: Manifest, old: Manifest | None = None) -> admission.Source:
    is_filled = manifest.file.deployment.fills_variables
    old_document = old.document if old else None
    return admission.Source(manifest.document, old_document, manifest.is_template, is_filled)


def as_sent(manifest: Manifest, namespace: str) -> Obj:
    """The object as kubectl would send it.

    A slip in `kind` or `apiVersion` is corrected, so that it hides no other finding.
    """
    obj = manifest.obj | {"apiVersion": f"{API_GROUP}/v1", "kind": meant_kind(manifest.obj)}
    if isinstance(metadata := obj.get("metadata"), dict) and not metadata.get("namespace"):
        obj["metadata"] = metadata | {"namespace": namespace}
    return obj


def _closest(new: Manifest, candidates: list[Manifest]) -> Manifest | None:
    return max(candidates[::-1], key=partial(_matching_path_parts, new), default=None)


def _closeness(new: Manifest, old: Manifest) -> tuple[int, int]:
    """A sort key: how many trailing parts the two paths share. The shorter new path wins a tie."""
    shared = len(list(takewhile(bool, _matching_path_parts(new, old))))
    return shared, -len(_path_parts(new)) if shared else 0


def _matching_path_parts(*manifests: Manifest) -> list[bool]:
    """Whether each part of two paths is the same, from the file's name upwards."""
    paths = (_path_parts(each)[::-1] for each in manifests)
    return [one == other for one, other in zip(*paths, strict=False)]


def _path_parts(manifest: Manifest) -> tuple[str, ...]:
    """The path of the manifest's file or, if a build made it, that of the build."""
    origin = manifest.file.origin
    return PurePath(origin.build.rpartition(" in ")[2] or origin.name).parts
