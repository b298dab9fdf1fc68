"""What Flux's helm-controller makes of a HelmRelease."""

from collections.abc import Iterator
from copy import deepcopy
from hashlib import sha256
from typing import Any

from webhook.base.objects import Obj
from webhook.sources.build.charts import ChartRelease, render
from webhook.sources.build.deployer import Built, Deployer
from webhook.sources.build.fields import Field
from webhook.sources.build.overlays import Overlay
from webhook.sources.build.programs import BuildError, CannotCheckError, MissingProgramError
from webhook.sources.build.values import (
    ValuesSource,
    layer_in_file,
    layer_of,
    merged,
    parse_value,
    set_value,
)
from webhook.sources.files import Deployment, File

_LONGEST_NAME = 53


def build_release(deployer: Deployer, spec: Field, built: Built) -> None:
    chart_spec = _chart_spec(deployer)
    chart = deployer.flux_folder(chart_spec.at("sourceRef"), chart_spec.at("chart").text)
    built.covers.add(chart)
    own_namespace = deployer.manifest.namespace or deployer.default_namespace
    namespace = spec.at("targetNamespace").text or own_namespace
    values, layers, missing = _values(deployer)
    defaults = list(_values_files(deployer, chart_spec))
    release = ChartRelease(chart, _name(deployer), namespace, layers, values, defaults=defaults)
    has_variables = deployer.manifest.file.deployment.fills_variables and "${" in str(spec.value)
    try:
        files = _post_rendered(deployer, render(release, deployer.checkout, deployer.label))
    except BuildError as error:
        if isinstance(error, MissingProgramError) or not (missing or has_variables):
            raise
        lacking = ", ".join(missing) or "some of Flux's variables"
        raise CannotCheckError(f"it cannot be rendered without {lacking}") from None
    for each in files:
        # A template may turn a variable into anything, as `int` turns it into 0.
        each.deployment = Deployment(namespace, has_variables, bool(missing) or has_variables)
    built.files += files
    if files and (missing or has_variables):
        lacking = ", ".join(missing) or "some of Flux's variables"
        built.notes.append(
            f"{deployer.label} was rendered without {lacking}, which the checkout does not hold "
            "in plain text, so its errors only warn."
        )


def _chart_spec(deployer: Deployer) -> Field:
    reference = deployer.spec.at("chartRef")
    if not reference.value:
        return deployer.spec.at("chart", "spec")
    if reference.at("kind").text == "HelmChart" and (chart := deployer.referred_to(reference)):
        return Field(chart, ("spec",))
    raise CannotCheckError(f"its source is remote ({reference.at('kind').text})")


def _name(deployer: Deployer) -> str:
    default = "-".join(filter(None, (deployer.spec.at("targetNamespace").text, deployer.name)))
    name = deployer.spec.at("releaseName").text or default
    if len(name) <= _LONGEST_NAME:
        return name
    return f"{name[:40]}-{sha256(name.encode()).hexdigest()[:12]}"


def _values(deployer: Deployer) -> tuple[Obj, list[ValuesSource], list[str]]:
    """The values, their layers, and the ConfigMaps and Secrets that could not be read."""
    own = layer_of(deployer.spec.at("values"))
    values: Obj = {}
    inline, layers, targeted, missing = deepcopy(own.values), [], [], []
    for reference in deployer.spec.at("valuesFrom").entries():
        title = f"{reference.at('kind').text} {reference.at('name').text}"
        key, data = reference.at("valuesKey").text or "values.yaml", deployer.data_of(reference)
        is_optional = reference.at("optional").value
        if data is None and (deployer.referred_to(reference) or not is_optional):
            missing.append(title)
        elif data is None or key not in data:
            if not is_optional:
                raise BuildError(f"{title} has no key {key}")
        elif path := reference.at("targetPath").text:
            text, field = data[key]
            value = text if reference.at("literal").value else _target_value(text)
            # As in Flux, this also writes into a mapping that only the inline values have. So a
            # targetPath wins over them there, and loses elsewhere.
            values = set_value(merged(values, inline), path, value)
            targeted.append(ValuesSource(set_value({}, path, value), field))
        else:
            layers.append(layer_of(data[key][1], data[key][0]))
            values = merged(values, deepcopy(layers[-1].values))
    return merged(values, inline), [*layers, own, *targeted], missing


def _target_value(text: str) -> Any:
    is_quoted = text[:1] in ("'", '"') and text.endswith(text[0])
    return parse_value(text.strip("'\"") if is_quoted else text, is_string=is_quoted)


def _values_files(deployer: Deployer, chart_spec: Field) -> Iterator[ValuesSource]:
    for each in chart_spec.at("valuesFiles").entries():
        if (path := deployer.checkout.find(each.text)) and path.is_file():
            yield layer_in_file(path)
        elif not chart_spec.at("ignoreMissingValuesFiles").value:
            raise BuildError(f"the checkout has no values file {each.text}")


def _post_rendered(deployer: Deployer, files: list[File]) -> list[File]:
    spec = deployer.spec
    steps = [
        (
            {"images": each.at("kustomize", "images").value},
            each.at("kustomize", "patches").entries(),
        )
        for each in spec.at("postRenderers").entries()
    ]
    if common := spec.at("commonMetadata").by_key():
        labels = [{"pairs": common["labels"].value}] if "labels" in common else []
        annotations = spec.at("commonMetadata", "annotations").value
        steps.append(({"labels": labels, "commonAnnotations": annotations}, []))
    for settings, patches in steps if files else ():
        place = spec.place()
        files = [
            Overlay([]).build(deployer.checkout, deployer.label, place, settings, patches, files)
        ]
    return files
