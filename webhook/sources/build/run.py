"""Builds every overlay and chart, then follows Flux's and Argo CD's objects to what they deploy.

Such an object may itself come out of a build, with its values patched or filled in. So the builds
go on in rounds until nothing changes, and what is deployed replaces what it was made from.
"""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from webhook.base.memo import once
from webhook.sources.build import argocd, charts, flux_kustomization, flux_release
from webhook.sources.build.catalogue import Catalogue, Found
from webhook.sources.build.deployer import Built, Deployer, ObjectRef
from webhook.sources.build.fields import Field
from webhook.sources.build.overlays import Overlay
from webhook.sources.build.programs import BuildError, CannotCheckError, MissingProgramError
from webhook.sources.build.values import layers_for_helm
from webhook.sources.checkout import Checkout
from webhook.sources.files import FailedBuild, File, NotChecked, Place, Unreadable, read_file
from webhook.sources.kustomize import Kustomization
from webhook.sources.manifests import MENTIONS_RAY, Manifest, manifests_in, objects_in
from webhook.sources.parallel import cores
from webhook.sources.walk import CHART, ListedFile, Walk

# helm's own default, `release-name`, would make names longer than most are.
_RELEASE = "release"
_MOST_ROUNDS = 10
_MENTIONS_GITOPS = re.compile(r"toolkit\.fluxcd\.io/|argoproj\.io/")
_MAY_BE_WANTED = re.compile(rf"{_MENTIONS_GITOPS.pattern}|ConfigMap|Secret")

_BUILDERS = {
    (flux_kustomization.API, "Kustomization"): flux_kustomization.build_kustomization,
    ("helm.toolkit.fluxcd.io", "HelmRelease"): flux_release.build_release,
    ("argoproj.io", "Application"): argocd.build_source,
    ("argoproj.io", "ApplicationSet"): argocd.build_application_set,
}


Streams = Mapping[ListedFile, File | Unreadable]
"""What standard input and pipes held, which can be read only once."""


class BuildOptions(NamedTuple):
    namespace: str
    values: Sequence[Path] = ()
    """With these, every chart is rendered on its own too."""


class Unit:
    """A file, or the outcome of one build."""

    def __init__(self, built: Built, home: str, checkout: Checkout, path: Path | None) -> None:
        """A deployment that covers `path` replaces this unit."""
        self.built, self.home, self.checkout, self.path = built, home, checkout, path
        # What its Flux object referred to. If that changes, it is built again.
        self.lookups: dict[ObjectRef, Manifest | None] = {}

    @once
    def objects(self) -> list[Found]:
        files = (each for each in self.built.files if _MAY_BE_WANTED.search(each.text))
        manifests = (each for file in files for each in objects_in(file))
        return [Found(each, self.home, self.checkout) for each in manifests]


def build_all(walk: Walk, options: BuildOptions, streams: Streams) -> Built:
    with ThreadPoolExecutor(cores()) as pool:
        overlays = list(pool.map(partial(_overlay, walk), walk.kustomizations()))
        used = {path for each in overlays for path in each.built.covers}
        own_charts = [
            each for each in walk.charts() if not (each in used or charts.is_library(each))
        ]
        bare = [*overlays, *pool.map(partial(_chart, walk, options), own_charts)]
        files = list(_files(walk, used, streams))
        _mark_unfinished(files, {path for each in overlays for path in each.built.unfinished})
        deployed, is_settled = _deployments(pool, walk, options, [*bare, *files])
    _mark_unfinished(bare, {path for each in (*bare, *deployed) for path in each.built.unfinished})
    replaced = {path for each in deployed for path in each.built.covers}
    kept = Built(covers=used)
    for each in (*bare, *deployed):
        if each.path not in replaced:
            kept.add(each.built)
    named = [Path(each.real) for each in walk.files if not each.found]
    templates = {chart / "templates" for chart in walk.charts()}
    kept.covers |= {path for path in named if not templates.isdisjoint(path.parents)}
    if not is_settled:
        kept.notes.append(
            f"Flux's and Argo CD's objects were followed {_MOST_ROUNDS} steps deep, and no further."
        )
    kept.not_checked += _unreadable_deployers(walk)
    kept.not_checked = list(dict.fromkeys(kept.not_checked))
    kept.failures = list(dict.fromkeys(kept.failures))
    return kept


def _mark_unfinished(units: list[Unit], unfinished: set[Path]) -> None:
    for unit in (each for each in units if each.path in unfinished):
        _only_warn(unit)


def _only_warn(unit: Unit) -> None:
    built = unit.built
    for file in built.files:
        file.mark_unfinished()
    if unit.path and _is_chart(unit.path) and shutil.which("helm"):
        # A chart may refuse to render until it has its values.
        built.not_checked += [NotChecked(*each) for each in built.failures]
        built.failures = []
        if any(MENTIONS_RAY.search(file.text) for file in built.files):
            built.notes.append(
                f"{unit.home} was rendered without the values that another chart or an "
                "ApplicationSet gives it, so its errors only warn."
            )


def _files(walk: Walk, used: set[Path], streams: Streams) -> Iterator[Unit]:
    """The files that may hold a GitOps object, or an object that one refers to."""
    for each in walk.files:
        if isinstance(stream := streams.get(each), File):
            yield Unit(Built([stream]), stream.name, each.checkout, None)
        elif (path := Path(each.real)) not in used and path.is_absolute() and path.is_file():
            file = read_file(each.name)
            if isinstance(file, File) and _MAY_BE_WANTED.search(file.text):
                flux_kustomization.note_variables(file, path, each.checkout)
                yield Unit(Built([file]), os.path.relpath(path), each.checkout, path)


def _unreadable_deployers(walk: Walk) -> Iterator[NotChecked]:
    """Such a file may deploy Ray without a word of it, and so would pass for unrelated."""
    for file in (read_file(each.name) for each in walk.files if each.found):
        if isinstance(file, File) and _MENTIONS_GITOPS.search(file.text):
            faults = (each for each in manifests_in(file) if isinstance(each, Unreadable))
            if not MENTIONS_RAY.search(file.text) and (fault := next(faults, None)):
                yield NotChecked(*fault)


def _overlay(walk: Walk, top: Kustomization) -> Unit:
    overlay, checkout = Overlay([top.folder]), walk.checkout_of(top.folder)
    home, place = os.path.relpath(top.folder), Place(os.path.relpath(top.path), 1, 1, "")

    def build(built: Built) -> None:
        built.covers |= overlay.covers
        output = overlay.build(checkout, home, place)
        flux_kustomization.note_variables(output, top.path, checkout)
        built.files.append(output)

    return Unit(_attempt(build, checkout, place.file, None, ""), home, checkout, top.path)


def _chart(walk: Walk, options: BuildOptions, chart: Path) -> Unit:
    checkout, home = walk.checkout_of(chart), os.path.relpath(chart)

    def build(built: Built) -> None:
        built.covers.add(chart)
        built.unfinished |= charts.local_dependencies(chart)
        layers = [each for path in options.values for each in layers_for_helm(path)]
        release = charts.ChartRelease(chart, _RELEASE, options.namespace, layers)
        built.files += charts.render(release, checkout, home)

    built = _attempt(build, checkout, str(Path(home, CHART)), None, "")
    return Unit(built, home, checkout, None if options.values else chart)


def _deployments(
    pool: ThreadPoolExecutor, walk: Walk, options: BuildOptions, starts: list[Unit]
) -> tuple[list[Unit], bool]:
    """What the GitOps objects deploy, and whether the rounds came to an end."""
    done: dict[tuple[str, str, str], Unit] = {}
    beyond: dict[object, list[Found]] = {}
    deployed: list[Unit] = []
    for _ in range(_MOST_ROUNDS):
        # A build that failed replaces nothing yet, or it could remove its own object.
        replaced = {path for each in deployed if each.built.files for path in each.built.covers}
        live = [*(each for each in starts if each.path not in replaced), *deployed]
        objects = [each for unit in live for each in unit.objects]
        catalogue = Catalogue(objects, beyond)
        wanted = {_identity(each): each for each in objects if _type_of(each.manifest) in _BUILDERS}
        due = [key for key, each in wanted.items() if _is_stale(done.get(key), each, catalogue)]
        work = partial(_deploy, walk, options, catalogue)
        done.update(zip(due, pool.map(work, map(wanted.get, due)), strict=True))
        before, deployed = deployed, [done[key] for key in sorted(wanted)]
        if deployed == before:
            return deployed, True
    return deployed, False


def _identity(found: Found) -> tuple[str, str, str]:
    manifest = found.manifest
    own = [manifest.text("kind"), manifest.text("metadata", "name"), manifest.obj.get("spec")]
    deployment = manifest.file.deployment
    context = [manifest.namespace, deployment.fills_variables, deployment.lacks_values]
    return found.home, json.dumps(own, sort_keys=True), json.dumps(context)


def _is_stale(unit: Unit | None, found: Found, catalogue: Catalogue) -> bool:
    """Whether it was never built, or an object that it refers to has changed since."""
    return unit is None or any(
        (before and before.obj) != ((now := catalogue.look_up(found, reference)) and now.obj)
        for reference, before in unit.lookups.items()
    )


def _type_of(manifest: Manifest) -> tuple[str, str]:
    return manifest.text("apiVersion").partition("/")[0], manifest.text("kind")


def _deploy(walk: Walk, options: BuildOptions, catalogue: Catalogue, found: Found) -> Unit:
    unit = Unit(Built(), found.home, found.checkout, None)

    def look_up(reference: ObjectRef) -> Manifest | None:
        return unit.lookups.setdefault(reference, catalogue.look_up(found, reference))

    deployer = Deployer(*found, options.namespace, look_up, walk.excludes)
    place = Field(found.manifest, ("metadata", "name")).place()
    holds_ray = bool(MENTIONS_RAY.search(json.dumps(found.manifest.obj)))
    builder, prefix = _BUILDERS[_type_of(found.manifest)], f"{deployer.title}: "
    # Each source of an Application is built, or fails, on its own.
    for spec in argocd.sources_of(deployer) if builder is argocd.build_source else [deployer.spec]:
        build = partial(builder, deployer, spec)
        if found.manifest.file.deployment.lacks_values:
            build = partial(_unless_it_fails, build)
        unit.built.add(_attempt(build, found.checkout, place.file, place.line, prefix, holds_ray))
    if found.manifest.file.deployment.lacks_values:
        _only_warn(unit)
    return unit


def _unless_it_fails(build: Callable[[Built], None], built: Built) -> None:
    """An object that lacks its patches may fail for want of them."""
    try:
        build(built)
    except MissingProgramError:
        raise
    except BuildError as error:
        raise CannotCheckError(f"it lacks some of its values or patches, and {error}") from None


def _attempt(
    build: Callable[[Built], None],
    checkout: Checkout,
    file: str,
    line: int | None,
    prefix: str,
    holds_ray: bool = False,
) -> Built:
    """A build that fails stops the check only if it may have had to do with Ray."""
    built = Built()
    try:
        build(built)
    except CannotCheckError as error:
        # Its files can still be checked as they are written, but not a chart without its values.
        built.unfinished |= {path for path in built.covers if not _is_chart(path)}
        built.covers = set(filter(_is_chart, built.covers))
        built.not_checked.append(NotChecked(file, line, f"{prefix}{error}"))
    except (BuildError, OSError) as error:
        holds_ray |= isinstance(error, MissingProgramError)
        if holds_ray or any(_may_hold_ray(path, checkout) for path in built.covers):
            built.failures.append(FailedBuild(file, line, f"{prefix}{error}"))
        else:
            built.not_checked.append(NotChecked(file, line, f"{prefix}it has no Ray, and {error}"))
    return built


def _is_chart(path: Path) -> bool:
    return os.path.isfile(path / CHART)  # noqa: PTH113


def _may_hold_ray(path: Path, checkout: Checkout) -> bool:
    """A file that is missing may have held anything."""
    if _is_chart(path):
        return charts.may_hold_ray(path, checkout)
    file = read_file(str(path)) if os.path.isfile(path) and checkout.holds(path) else None  # noqa: PTH113
    if not isinstance(file, File):
        return True
    return bool(MENTIONS_RAY.search(file.text) or _MENTIONS_GITOPS.search(file.text))
