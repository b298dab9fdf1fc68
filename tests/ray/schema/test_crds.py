import pytest

from scripts.generate_schema import FOLDER, as_text, ray_definitions
from tests.support.kuberay_crds import kuberay_crds
from tests.support.shared import needs_upstream
from webhook.ray.schema.crds import build_crds
from webhook.ray.schema.shapes import KINDS

COMPARED = ("type", "format", "default", "enum", "minimum", "minItems", "nullable")
FLAGS = ("x-kubernetes-int-or-string", "x-kubernetes-list-map-keys")


def facts(schema, path=()):
    for key in (*COMPARED, *FLAGS, "minLength"):
        if key in schema:
            yield path, key, str(schema[key])
    for field in schema.get("required", ()):
        yield path, "required", field
    if "x-kubernetes-validations" in schema:
        yield path, "cel", ""
    for key, field in schema.get("properties", {}).items():
        yield from facts(field, (*path, key))
    for key in schema.keys() & {"items", "additionalProperties"}:
        yield from facts(schema[key], (*path, "*"))


def test_ray_json_is_what_the_models_generate():
    assert (FOLDER / "ray.json").read_text() == as_text(ray_definitions())


@needs_upstream
@pytest.mark.parametrize("index", range(len(KINDS)), ids=KINDS)
def test_our_crd_has_the_fields_types_enums_and_defaults_of_kuberay(index):
    ours, theirs = build_crds()[index]["spec"], kuberay_crds()[index]["spec"]
    assert ours["names"] == theirs["names"]
    ours, theirs = ours["versions"][0], theirs["versions"][0]
    assert ours["additionalPrinterColumns"] == theirs["additionalPrinterColumns"]
    ours, theirs = (set(facts(each["schema"]["openAPIV3Schema"])) for each in (ours, theirs))
    # Only controllers write a status, and we are more lenient with it.
    lenient = {
        fact
        for fact in theirs - ours
        if "status" in fact[0] and fact[1] in ("minimum", "minLength", "required")
    }
    assert ours == theirs - lenient
