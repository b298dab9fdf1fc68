"""Seeded small edits of an object, steered by its schema so that every field gets its turn."""

from copy import copy, deepcopy


def places(value, shape, path=()):
    """Every known value inside `value`, itself included, as (path, value, shape)."""
    yield path, value, shape
    if isinstance(value, dict):
        for key, child in value.items():
            if field := shape.fields.get(key, shape.values):
                yield from places(child, field, (*path, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from places(item, shape.items, (*path, index))


def at(obj, path):
    for step in path:
        obj = obj[step]
    return obj


def with_value(obj, path, value):
    """A copy that shares all else with `obj`."""
    if not path:
        return deepcopy(value)
    edited = copy(obj)
    edited[path[0]] = with_value(obj[path[0]] if path[1:] else None, path[1:], value)
    return edited


def without(obj, path):
    parent = copy(at(obj, path[:-1]))
    del parent[path[-1]]
    return with_value(obj, path[:-1], parent)


def minimal(shape, scalar, name=""):
    """A value with only its required fields. `scalar(name, shape)` picks each leaf."""
    if shape.type == "object":
        return {key: minimal(shape.fields[key], scalar, key) for key in shape.required}
    if shape.type == "array":
        return [minimal(shape.items, scalar, name)]
    return scalar(name, shape)


def vary(obj, shape, rng, scalar, root=()):
    """A copy with one field below `root` set, added, removed or repeated."""
    path, value, shape = rng.choice(
        [place for place in places(obj, shape) if place[0][: len(root)] == root]
    )
    name = next((step for step in reversed(path) if isinstance(step, str)), "")
    if len(path) > len(root) and rng.random() < 0.15:
        return without(obj, path)
    if shape.fields and isinstance(value, dict):
        key = rng.choice(sorted(shape.fields))
        return with_value(obj, (*path, key), minimal(shape.fields[key], scalar, key))
    if shape.values and isinstance(value, dict):
        key = scalar(f"{name} key", shape)
        return with_value(obj, (*path, key), minimal(shape.values, scalar, name))
    if isinstance(value, list):
        extra = minimal(shape.items, scalar, name)
        return with_value(obj, path, [*value, rng.choice([extra, *value])])
    return with_value(obj, path, minimal(shape, scalar, name))
