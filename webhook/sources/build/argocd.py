"""What Argo CD's repository server makes of an Application."""

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from glob import glob
from pathlib import Path

from webhook.base.objects import Obj
from webhook.sources.build.argocd_overrides import with_overrides
from webhook.sources.build.charts import ChartRelease, render, values_of
from webhook.sources.build.confinement import require_inside
from webhook.sources.build.deployer import Built, Deployer
from webhook.sources.build.fields import Field
from webhook.sources.build.overlays import Overlay
from webhook.sources.build.programs import BuildError, CannotCheckError
from webhook.sources.build.values import (
    ValuesSource,
    layer_of,
    layers_for_helm,
    nodes,
    parse_value,
    set_value,
)
from webhook.sources.checkout import YAML_SUFFIXES, Checkout, real
from webhook.sources.files import File, read_file
from webhook.sources.kustomize import NAMES, kustomization_in
from webhook.sources.manifests import objects_in
from webhook.sources.walk import CHART

_VARIABLE = re.compile(r"\$(?:(\$)|(\w+)|\{(\w+)\})")
_ACTION = re.compile(r"\{\{[^{}]*\}\}")
_DIRECTORY = re.compile(r"\{\{ *(?:\.path\.)?path *\}\}")
_BARE_COMMA = re.compile(r"(?<!\\),")
_IMAGE = re.compile(r"(?:([^=]*)=)?(.*?)(?::([^:/@]*))?(?:@(.*))?", re.DOTALL)
# It stands for the commit, which is not made yet.
_REVISION = "abcdef0123" * 4


def sources_of(deployer: Deployer) -> list[Field]:
    """A source that has only a `ref` lends its files to another, and deploys nothing."""
    sources = deployer.spec.at("sources").entries() or [deployer.spec.at("source")]
    return [
        each
        for each in sources
        if each.at("path").text or each.at("chart").text or not each.at("ref").text
    ]


def build_application_set(deployer: Deployer, spec: Field, built: Built) -> None:
    template = spec.at("template", "spec")
    for source in template.at("sources").entries() or [template.at("source")]:
        url = source.at("repoURL").text
        if "{{" in url or deployer.checkout.may_be(url):
            names = (CHART, *NAMES) if source.at("kustomize").value else (CHART,)
            globs = _path_globs(spec, source.at("path").text)
            built.unfinished |= {
                path.parent if path.name == CHART else path
                for path in deployer.checkout.files_named(*names)
                if any(_may_name(each, path.parent, deployer.checkout) for each in globs)
            }
    raise CannotCheckError("its generators run in the cluster")


def _path_globs(spec: Field, path: str) -> list[str]:
    """What the path in an ApplicationSet's template may become."""
    found = nodes([each.value for each in spec.at("generators").entries()])
    listed = [str(value) for at, value in found if at[-3::2] == ("directories", "path")]
    paths = [each.join(_DIRECTORY.split(path)) for each in listed] or [path]
    return [os.path.normpath(_ACTION.sub("*", each).lstrip("/")) for each in paths if each]


def _may_name(pattern: str, folder: Path, checkout: Checkout) -> bool:
    """Without git the root is not known, so any end of the path may be meant."""
    name = os.path.relpath(folder, checkout.root)
    return fnmatchcase(name, pattern) or (
        not checkout.is_work_tree and fnmatchcase(str(folder), f"*/{pattern}")
    )


def build_source(deployer: Deployer, source: Field, built: Built) -> None:
    if chart := source.at("chart").text:
        raise CannotCheckError(f"its chart {chart} is remote")
    if not source.value or source.at("plugin").value is not None:
        raise CannotCheckError("a plugin or the hydrator makes its manifests")
    folder = deployer.folder(source.at("repoURL").text, source.at("path").text)
    try:
        source = with_overrides(deployer, source, folder)
    except BuildError:
        built.covers.add(folder)  # It decides whether the failure has to do with Ray.
        raise
    if source.at("plugin").value is not None:
        raise CannotCheckError("a plugin makes its manifests")
    namespace = deployer.spec.at("destination", "namespace").text or deployer.default_namespace
    is_plain = source.at("directory").value is not None
    if (folder / CHART).is_file() and not (is_plain or source.at("kustomize").value):
        built.covers.add(folder)
        release = _release(deployer, source, folder, namespace)
        files = render(release, deployer.checkout, deployer.label)
    elif kustomization_in(folder) and not is_plain:
        files = [_kustomized(deployer, source.at("kustomize"), folder, built)]
    else:
        files = list(_plain_files(deployer, source.at("directory"), folder))
        built.covers |= {real(each.name) for each in files}
    for each in files:
        each.deployment = each.deployment._replace(namespace=namespace)
    built.files += files


def _release(deployer: Deployer, source: Field, chart: Path, namespace: str) -> ChartRelease:
    helm = source.at("helm")
    names = (_expanded(each.text, deployer, source) for each in helm.at("valueFiles").entries())
    paths = (path for name in names for path in _files(name, deployer, helm, chart))
    layers = [each for path in paths for each in layers_for_helm(path)]
    has_object = helm.at("valuesObject").value is not None
    layers.append(layer_of(helm.at("valuesObject" if has_object else "values")))
    values, flags = values_of(layers), []
    for each in helm.at("parameters").entries():
        # Argo CD takes a key in any case, and its Image Updater writes this one in lower case.
        is_string = bool(each.at("forceString").value or each.at("forcestring").value)
        name = each.at("name").text
        if not isinstance(each.at("value").value, str | None):
            raise BuildError(f"the value of parameter {name} must be a string: quote it")
        text = _expanded(each.at("value").text, deployer, source)
        if not (text.startswith("{") and text.endswith("}")):
            text = _BARE_COMMA.sub(r"\\,", text)
        flags.append(f"--set{'-string' * is_string}={name}={text}")
        value = parse_value(text, is_string=is_string)
        layers.append(ValuesSource(set_value({}, name, value), each.at("value")))
    for each in helm.at("fileParameters").entries():
        if re.search("[=,]", name := each.at("name").text):  # It could name a second file.
            raise BuildError(f"{name} is not the name of a value")
        for path in _files(each.at("path").text, deployer, helm, chart):
            flags.append(f"--set-file={name}=" + re.sub(r"([\\,])", r"\\\1", str(path)))
    flags += [f"--api-versions={each.text}" for each in helm.at("apiVersions").entries()]
    flags += [f"--kube-version={each}" for each in [helm.at("kubeVersion").text] if each]
    flags += ["--skip-schema-validation"] * bool(helm.at("skipSchemaValidation").value)
    name = helm.at("releaseName").text or deployer.name
    return ChartRelease(chart, name, helm.at("namespace").text or namespace, layers, values, flags)


def _expanded(text: str, deployer: Deployer, source: Field) -> str:
    """The text with Argo CD's build environment filled in. A leading `$ref/` names a source."""
    refs = {each.at("ref").text for each in deployer.spec.at("sources").entries()}
    known = {
        "ARGOCD_APP_NAME": deployer.name,
        "ARGOCD_APP_NAMESPACE": deployer.spec.at("destination", "namespace").text,
        "ARGOCD_APP_PROJECT_NAME": deployer.spec.at("project").text,
        "ARGOCD_APP_REVISION": _REVISION,
        "ARGOCD_APP_REVISION_SHORT": _REVISION[:7],
        "ARGOCD_APP_REVISION_SHORT_8": _REVISION[:8],
        "ARGOCD_APP_SOURCE_PATH": source.at("path").text,
        "ARGOCD_APP_SOURCE_REPO_URL": source.at("repoURL").text,
        "ARGOCD_APP_SOURCE_TARGET_REVISION": source.at("targetRevision").text,
    }
    ref, slash, rest = text.partition("/")
    prefix = ref + slash if ref.startswith("$") and ref[1:] in refs else ""
    text = rest if prefix else text
    return prefix + _VARIABLE.sub(lambda m: m[1] or known.get(m[2] or m[3], ""), text)


def _files(name: str, deployer: Deployer, helm: Field, chart: Path) -> list[Path]:
    """A path starts from the chart or, after `/` or `$ref/`, from the repository's root."""
    if "://" in name:
        raise CannotCheckError("one of its values files is remote, or needs a plugin")
    start, url, rest = chart, "", name
    for each in deployer.spec.at("sources").entries():
        if name.startswith(prefix := f"${each.at('ref').text}/"):
            url, rest = each.at("repoURL").text, f"/{name.removeprefix(prefix)}"
    if not deployer.checkout.may_be(url):
        raise CannotCheckError("one of its values files is in another repository")
    if rest.startswith("/"):
        start = _root_of(chart, helm, deployer.checkout)
    if "\0" in rest:
        raise BuildError("the name of a values file is malformed")
    require_inside(start / (rest := rest.lstrip("/")), deployer.checkout)
    paths = [start / each for each in sorted(glob(rest, root_dir=start, recursive=True))]  # noqa: PTH207
    paths = [path for path in paths if deployer.checkout.holds(path) and path.is_file()]
    if not paths and not helm.at("ignoreMissingValueFiles").value:
        raise BuildError(f"the checkout has no values file {name}")
    return paths


def _root_of(chart: Path, helm: Field, checkout: Checkout) -> Path:
    """The repository's root, which without git is known only from the chart's own path."""
    if checkout.is_work_tree:
        return checkout.root
    path = Field(helm.manifest, (*helm.path[:-1], "path")).text
    return real(chart.joinpath(*[".."] * len(Path(os.path.normpath(path.strip("/"))).parts)))


def _kustomized(deployer: Deployer, options: Field, folder: Path, built: Built) -> File:
    names = (each.text for each in options.at("components").entries())
    components = [real(folder / name) for name in names if name.isprintable()]
    if options.at("ignoreMissingComponents").value:
        components = [each for each in components if os.path.isdir(each)]  # noqa: PTH112
    overlay = Overlay([folder], components)
    built.covers |= overlay.covers
    labels = options.at("commonLabels").value
    settings = {
        "labels": labels and [{"pairs": labels}],
        "images": [_image(each.text) for each in options.at("images").entries()],
        **{
            key: options.at(key).value
            for key in ("namespace", "namePrefix", "nameSuffix", "commonAnnotations")
        },
    }
    patches = options.at("patches").entries()
    if not all(each.at("patch").text for each in patches):
        raise CannotCheckError("one of its patches is named by its path")
    return overlay.build(deployer.checkout, deployer.label, options.place(), settings, patches)


def _image(text: str) -> Obj:
    """`[old=]new[:tag][@digest]`, as `kustomize edit set image` takes it."""
    match = _IMAGE.fullmatch(text)
    old, new, tag, digest = match.groups("") if match else ("",) * 4
    fields = {"name": old or new, "newName": old and new, "newTag": tag, "digest": digest}
    return {key: value for key, value in fields.items() if value}


def _plain_files(deployer: Deployer, options: Field, folder: Path) -> Iterator[File]:
    """A file with no object in it that can be read is left to be checked on its own."""
    for path in sorted(folder.rglob("*") if options.at("recurse").value else folder.iterdir()):
        name, shown = path.relative_to(folder).as_posix(), os.path.relpath(path)
        if (
            path.suffix in (*YAML_SUFFIXES, ".json")
            and _matches(name, options.at("include").text or "*")
            and not _matches(name, options.at("exclude").text)
            and not deployer.excludes(shown)
            and deployer.checkout.holds(path)
            and path.is_file()
            and isinstance(file := read_file(shown), File)
            and any(each.text("kind") for each in objects_in(file))
        ):
            yield File(shown, file.text, deployer.label)


def _matches(name: str, pattern: str) -> bool:
    """`{a,b}` gives a choice."""
    before, _, rest = pattern.partition("{")
    choices, _, after = rest.partition("}")
    return any(fnmatchcase(name, before + each + after) for each in choices.split(","))
