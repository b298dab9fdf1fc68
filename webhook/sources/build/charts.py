"""Renders one release of a chart in the checkout."""

import json
import os
import re
import shutil
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from webhook.base.objects import Obj
from webhook.ray.views import API_GROUP, CLUSTER_PATHS
from webhook.sources.build.chart_output import ChartOutput
from webhook.sources.build.confinement import chart_files, confine_chart, has_remote_schema
from webhook.sources.build.fields import Field, documents_of
from webhook.sources.build.programs import BuildError, CannotCheckError, output_of
from webhook.sources.build.values import ValuesSource, layers_for_helm, merged
from webhook.sources.checkout import Checkout, real
from webhook.sources.files import Deployment, File, read_file
from webhook.sources.manifests import MENTIONS_RAY
from webhook.sources.walk import CHART
from webhook.yamlreader import decode

_VALUES = "values.yaml"
_SOURCE = re.compile(r"^# Source: [^/\n]*/(.+)\n", re.MULTILINE)
_LIBRARY = re.compile(r"""^type: *["']?library""", re.MULTILINE)
_LACKS_DEPENDENCY = "missing in charts/ directory"
# A chart may ask whether the cluster has KubeRay's CRDs.
_RAY_APIS = [f"{API_GROUP}/v1", *(f"{API_GROUP}/v1/{kind}" for kind in CLUSTER_PATHS)]


class ChartRelease(NamedTuple):
    chart: Path
    name: str
    namespace: str
    layers: Sequence[ValuesSource] = ()
    """What the release sets, the strongest last. Findings are traced to these."""
    values: Obj | None = None
    """What helm is given, where that is not simply the layers merged."""
    flags: Sequence[str] = ()
    defaults: Sequence[ValuesSource] = ()
    """If there are any, they take the place of the chart's values.yaml."""


def render(release: ChartRelease, checkout: Checkout, label: str) -> list[File]:
    """Render a release, into one file for each template."""
    chart = release.chart
    confine_chart(chart, checkout)
    _, *pieces = _SOURCE.split(_template(release))
    by_template: dict[str, str] = {}
    for template, rendered in zip(pieces[::2], pieces[1::2], strict=True):
        # A template can print such a comment itself, and name any file in it.
        is_own = "\0" not in template and checkout.holds(chart / template)
        name = os.path.relpath(chart / (template if is_own else CHART))
        by_template[name] = f"{by_template.get(name, '')}{rendered}\n---\n"
    own = layers_for_helm(chart / _VALUES) if (chart / _VALUES).is_file() else []
    layers = [*(release.defaults or own), *release.layers]
    files: list[File] = [ChartOutput(*each, label, layers) for each in by_template.items()]
    for each in files:
        each.deployment = Deployment(release.namespace)
    return files


def _template(release: ChartRelease) -> str:
    flags = [f"--namespace={release.namespace}", f"--api-versions={','.join(_RAY_APIS)}"]
    if has_remote_schema(release.chart):
        flags.append("--skip-schema-validation")
    with TemporaryDirectory(prefix="raygate-") as name:
        chart, values = release.chart, Path(name, "values.json")
        _write(values, values_of(release.layers) if release.values is None else release.values)
        if release.defaults:
            chart = Path(shutil.copytree(chart, Path(name, "chart"), copy_function=shutil.copyfile))
            _write(chart / _VALUES, values_of(release.defaults))
        flags += [f"--values={values}", *release.flags]
        try:
            return output_of(["helm", "template", *flags, "--", release.name, str(chart)])
        except BuildError as error:
            if _LACKS_DEPENDENCY not in str(error):
                raise
    raise CannotCheckError("its chart lacks dependencies: run `helm dependency build` first")


def _write(path: Path, values: Obj) -> None:
    path.write_bytes(json.dumps(values, ensure_ascii=False).encode(errors="replace"))


def values_of(layers: Sequence[ValuesSource]) -> Obj:
    return reduce(merged, (each.values for each in layers), {})


def is_library(chart: Path) -> bool:
    file = read_file(str(chart / CHART))
    return isinstance(file, File) and bool(_LIBRARY.search(file.text))


def local_dependencies(chart: Path) -> set[Path]:
    """The charts that it names by `file://`. Version 1 of the format lists them apart."""
    paths = (chart / name for name in (CHART, "requirements.yaml"))
    files = (read_file(str(path)) for path in paths if path.is_file())
    documents = (each for file in files if isinstance(file, File) for each in documents_of(file))
    entries = (entry for each in documents for entry in Field(each).at("dependencies").entries())
    urls = (each.at("repository").text for each in entries)
    return {
        real(chart / url.removeprefix("file://"))
        for url in urls
        if url.startswith("file://") and url.isprintable()
    }


def may_hold_ray(chart: Path, checkout: Checkout) -> bool:
    try:
        confine_chart(chart, checkout)
        return any(MENTIONS_RAY.search(decode(data)) for _, data in chart_files(chart))
    except (BuildError, OSError):
        return True
