"""Finds the object that a Flux object refers to, among all that the checkout holds or builds."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import takewhile
from pathlib import PurePath
from typing import NamedTuple

from webhook.sources.build.deployer import ObjectRef
from webhook.sources.checkout import Checkout
from webhook.sources.manifests import Manifest, objects_in


class Found(NamedTuple):
    manifest: Manifest
    home: str
    """As for a `Deployer`."""
    checkout: Checkout


class Catalogue:
    def __init__(self, objects: Iterable[Found], beyond: dict[object, list[Found]]) -> None:
        """`beyond` remembers what was found in the files that the command was not given."""
        self._by_name: dict[tuple[str, str], list[Found]] = defaultdict(list)
        self._beyond = beyond
        for each in objects:
            self._by_name[_name_of(each.manifest)].append(each)

    def look_up(self, asker: Found, wanted: ObjectRef) -> Manifest | None:
        """The object that is referred to. Each cluster of a repository may have its own, so the
        nearest one counts.

        None if there is none, or if the nearest ones differ.
        """
        given = _fitting(self._by_name.get((wanted.kind, wanted.name), []), wanted)
        candidates = given or _fitting(self._anywhere(asker.checkout, wanted.kind), wanted)
        best = max((_nearness(asker, each) for each in candidates), default=None)
        nearest = [each.manifest for each in candidates if _nearness(asker, each) == best]
        return nearest[0] if nearest and all(it.obj == nearest[0].obj for it in nearest) else None

    def _anywhere(self, checkout: Checkout, kind: str) -> list[Found]:
        if (key := (checkout.root, kind)) not in self._beyond:
            files = checkout.files_that_mention(kind)
            found = (
                Found(each, file.name, checkout) for file in files for each in objects_in(file)
            )
            self._beyond[key] = [each for each in found if each.manifest.text("kind") == kind]
        return self._beyond[key]


def _name_of(manifest: Manifest) -> tuple[str, str]:
    return manifest.text("kind"), manifest.text("metadata", "name")


def _fitting(objects: list[Found], wanted: ObjectRef) -> list[Found]:
    """Where either side names no namespace, it gets one later, which may well be the same."""
    return [
        each
        for each in objects
        if _name_of(each.manifest) == (wanted.kind, wanted.name)
        and (not wanted.namespace or each.manifest.namespace in ("", wanted.namespace))
    ]


def _nearness(asker: Found, other: Found) -> tuple[bool, int]:
    steps = zip(PurePath(asker.home).parts, PurePath(other.home).parts, strict=False)
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], steps)))
    return asker.manifest.file is other.manifest.file, shared
