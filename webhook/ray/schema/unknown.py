"""Fields that the CRD does not have. The API server drops them before any webhook is called."""

from typing import Any

from webhook.base.objects import Obj, dig, named
from webhook.base.paths import FieldPath
from webhook.base.wording import closest
from webhook.ray.schema.faults import SchemaFault
from webhook.ray.schema.shapes import KINDS, Shape, shape_of

_READ_BY_RAY = ("idleTerminationOptions", "idleSuspend")
# Looking for a similar name is slow, and past this many typos nobody reads the hints.
_MOST_HINTS = 100
_REMOVE = "Remove it, or check its spelling and indentation."


def unknown_fields(obj: Obj, crd: Obj | None = None) -> list[SchemaFault]:
    """Judged against `crd` if that defines the object's kind, else against our own schema."""
    if obj.get("kind") not in KINDS:
        return []
    found: list[SchemaFault] = []
    fields = {key: value for key, value in obj.items() if key != "status"}
    _visit(fields, _shape_in(crd, obj) or shape_of(obj["kind"]), None, (), found)
    return found


def _shape_in(crd: Obj | None, obj: Obj) -> Shape | None:
    if dig(crd, "spec", "names", "kind") != obj["kind"]:
        return None
    versions = dig(crd, "spec", "versions")
    version = named(versions, str(obj.get("apiVersion")).removeprefix("ray.io/"))
    schema = dig(version or named(versions, "v1"), "schema", "openAPIV3Schema")
    if schema is None:
        return None
    # Every resource has these, whatever its CRD says.
    text = {"type": "string"}
    implied = {"apiVersion": text, "kind": text, "metadata": {"$ref": "ObjectMeta"}}
    return Shape(schema | {"properties": schema.get("properties", {}) | implied})


def _visit(
    value: Any, shape: Shape, parent: Shape | None, path: FieldPath, found: list[SchemaFault]
) -> None:
    if isinstance(value, list) and shape.type == "array":
        for index, item in enumerate(value):
            _visit(item, shape.items, parent, (*path, index), found)
    elif isinstance(value, dict) and shape.type == "object":
        for key, child in value.items():
            if field := shape.fields.get(key, shape.values):
                if isinstance(child, dict | list):
                    _visit(child, field, shape, (*path, key), found)
            elif not shape.schema.get("x-kubernetes-preserve-unknown-fields"):
                hint = _hint(str(key), shape, parent) if len(found) < _MOST_HINTS else _REMOVE
                message = "is not a field of the CRD, so it is dropped or refused"
                found.append(SchemaFault("unknown", (*path, key), message, hint))


def _hint(key: str, shape: Shape, parent: Shape | None) -> str:
    if key in _READ_BY_RAY and "headGroupSpec" in shape.fields:
        return "Ray reads it, but KubeRay 1.7's CRD lacks it. If yours has it, pass --crd."
    meant = closest(key, shape.fields)
    if meant and meant.lower() == key.lower():
        return f"Did you mean {meant}?"
    if parent and key in parent.fields:
        return "It belongs one level up: check its indentation."
    homes = [name for name, of in shape.fields.items() if key in (of.fields or of.items.fields)]
    if homes:
        return f"It belongs under {'containers' if 'containers' in homes else ' or '.join(homes)}."
    return f"Did you mean {meant}?" if meant else _REMOVE
