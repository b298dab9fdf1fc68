"""The JSON Patch between an object and its edited copy.

A mutator shares what it leaves alone, so this looks only where something changed.
`jsonpatch.make_patch` compares everything: on an ordinary pod or cluster it takes 30 to 50 times as
long, which is more than all the rest of a review (`python -m benchmarks patches`). The tests apply
these patches with jsonpatch.
"""

from typing import Any

from webhook.base.objects import Obj


def make_patch(before: Obj, after: Obj) -> list[Obj]:
    patch: list[Obj] = []
    _compare(before, after, "", patch)
    return patch


def _compare(before: Any, after: Any, pointer: str, patch: list[Obj]) -> None:
    if type(before) is dict and type(after) is dict:
        for key, value in after.items():
            if key not in before:
                patch.append({"op": "add", "path": _below(pointer, key), "value": value})
            elif before[key] is not value:
                _compare(before[key], value, _below(pointer, key), patch)
        for key in before:
            if key not in after:
                patch.append({"op": "remove", "path": _below(pointer, key)})
    elif type(before) is list and type(after) is list and len(before) <= len(after):
        for index, value in enumerate(after):
            if index >= len(before):
                patch.append({"op": "add", "path": f"{pointer}/-", "value": value})
            elif before[index] is not value:
                _compare(before[index], value, f"{pointer}/{index}", patch)
    elif type(before) is not type(after) or before != after:
        patch.append({"op": "replace", "path": pointer, "value": after})


def _below(pointer: str, key: str) -> str:
    return f"{pointer}/{key.replace('~', '~0').replace('/', '~1')}"
