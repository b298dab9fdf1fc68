"""What Flux's and Argo CD's objects share: where one was found, and what building it gives."""

import os
from base64 import b64decode
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from webhook.sources.build.fields import Field
from webhook.sources.build.programs import CannotCheckError
from webhook.sources.checkout import Checkout
from webhook.sources.files import FailedBuild, File, NotChecked
from webhook.sources.manifests import Manifest


@dataclass(slots=True)
class Built:
    files: list[File] = field(default_factory=list)
    covers: set[Path] = field(default_factory=set)
    """The files and charts that `files` stand for, which are not checked on their own."""
    unfinished: set[Path] = field(default_factory=set)
    """The files and charts that may be changed on their way by something that was not built."""
    failures: list[FailedBuild] = field(default_factory=list)
    not_checked: list[NotChecked] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def add(self, other: "Built") -> None:
        self.files += other.files
        self.covers |= other.covers
        self.unfinished |= other.unfinished
        self.failures += other.failures
        self.not_checked += other.not_checked
        self.notes += other.notes


class ObjectRef(NamedTuple):
    kind: str
    namespace: str
    name: str


class Deployer(NamedTuple):
    """A Flux Kustomization, a HelmRelease or an Argo CD Application."""

    manifest: Manifest
    home: str
    """The file, overlay or chart that leads to it. It tells one cluster's from another's."""
    checkout: Checkout
    default_namespace: str
    look_up: Callable[[ObjectRef], Manifest | None]
    excludes: Callable[[str], bool]

    @property
    def spec(self) -> Field:
        return Field(self.manifest, ("spec",))

    @property
    def name(self) -> str:
        return self.manifest.text("metadata", "name")

    @property
    def title(self) -> str:
        qualified = "/".join(filter(None, (self.manifest.namespace, self.name)))
        return f"{self.manifest.text('kind')} {qualified}"

    @property
    def label(self) -> str:
        """What a finding says that it was built from."""
        return f"{self.title} in {self.home}"

    def referred_to(self, reference: Field) -> Manifest | None:
        """The object that a field with a `kind`, a `name` and perhaps a `namespace` means."""
        namespace = reference.at("namespace").text or self.manifest.namespace
        kind, name = reference.at("kind").text, reference.at("name").text
        return self.look_up(ObjectRef(kind, namespace, name))

    def data_of(self, reference: Field) -> dict[str, tuple[str, Field]] | None:
        """The data of a ConfigMap or Secret.

        None if the checkout lacks it, or holds it encrypted.
        """
        if (found := self.referred_to(reference)) is None or "sops" in found.obj:
            return None
        try:
            data = dict(_data(found))
        except ValueError:
            return None
        return None if any("ENC[AES256_GCM," in text for text, _ in data.values()) else data

    def folder(self, url: str, path: str) -> Path:
        """The folder at this path of that repository, if the checkout is that repository."""
        if not self.checkout.may_be(url):
            raise CannotCheckError("its source is another repository")
        if not ((folder := self.checkout.find(path)) and folder.is_dir()):
            raise CannotCheckError(f"the checkout has no folder {path}")
        if self.excludes(os.path.relpath(folder)):
            raise CannotCheckError(f"{path} is excluded")
        return folder

    def flux_folder(self, source: Field, path: str) -> Path:
        """The local folder that a path in one of Flux's `sourceRef`s stands for."""
        if (kind := source.at("kind").text) != "GitRepository":
            raise CannotCheckError(f"its source is remote ({kind or 'of no kind'})")
        repository = self.referred_to(source)
        return self.folder(repository.text("spec", "url") if repository else "", path)


def _data(found: Manifest) -> Iterator[tuple[str, tuple[str, Field]]]:
    is_secret = found.text("kind") == "Secret"
    for key, each in Field(found, ("data",)).by_key().items():
        yield key, (b64decode(each.text).decode() if is_secret else each.text, each)
    for key, each in Field(found, ("stringData",)).by_key().items():
        yield key, (each.text, each)
