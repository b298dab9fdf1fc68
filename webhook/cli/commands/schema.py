"""`raygate schema`."""

import json

import click

from webhook.base.objects import Obj
from webhook.ray.schema.shapes import KINDS, Shape, shape_of
from webhook.ray.views import API_GROUP

_CONSTRAINTS = ("pattern", "minimum", "minItems", "minLength", "default")


@click.command()
def schema() -> None:
    """Print a JSON Schema of the four kinds, for editors.

    Documents of other kinds pass it, so it can cover a whole folder.
    """
    definitions: Obj = {}
    is_ray = {"pattern": "^" + API_GROUP.replace(".", r"\.") + "/"}
    kinds = [
        {"if": _having(kind={"const": kind}), "then": _schema(shape_of(kind), definitions)}
        for kind in KINDS
    ]
    for kind in KINDS:  # It is the operator's, and the API server ignores it.
        definitions[kind]["properties"]["status"] = {}
    whole = {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "KubeRay resources",
        "if": _having(apiVersion=is_ray),
        "then": _having(kind={"enum": KINDS}) | {"allOf": kinds},
        "definitions": definitions,
    }
    click.echo(json.dumps(whole, indent=1))


def _having(**fields: Obj) -> Obj:
    return {"type": "object", "properties": fields, "required": list(fields)}


def _schema(shape: Shape, definitions: Obj) -> Obj:
    """A named type goes into the definitions, and is referred to."""
    if shape.name and shape.name not in definitions:
        definitions[shape.name] = _described(shape, definitions)
    return {"$ref": f"#/definitions/{shape.name}"} if shape.name else _described(shape, definitions)


def _described(shape: Shape, definitions: Obj) -> Obj:
    types = ["integer", "string"] if shape.type == "int-or-string" else [shape.type]
    # The API server drops a key that has no value.
    schema: Obj = {"type": [*types, "null"]}
    schema |= {key: shape.schema[key] for key in _CONSTRAINTS if key in shape.schema}
    if shape.enum:
        schema["enum"] = [*shape.enum, None]
    if required := [key for key in shape.required if key not in shape.defaults]:
        schema["required"] = required
    if shape.fields:
        schema["properties"] = {key: _schema(of, definitions) for key, of in shape.fields.items()}
        schema["additionalProperties"] = False
    if shape.values:
        schema["additionalProperties"] = _schema(shape.values, definitions)
    if shape.type == "array":
        schema["items"] = _schema(shape.items, definitions)
    return schema
