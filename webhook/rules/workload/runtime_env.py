"""What Ray refuses in a `runtime_env`, be it a job's or one of Serve's."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlparse

from webhook.base.objects import Obj, dig
from webhook.base.paths import FieldPath
from webhook.base.wording import one_of
from webhook.ray.start.doubts import IN_THE_IMAGE
from webhook.ray.views.version import Version
from webhook.ray.workload.keys import keys_of
from webhook.rules.rule import Problem, Problems
from webhook.rules.workload.embedded import kind_of, release

_INSTALLERS = ("pip", "uv", "conda")
_CONTAINERS_STAND_ALONE_SINCE = (2, 30, 0)
_BESIDE_A_CONTAINER = ("config", "env_vars")
_OPTION_TYPES = {"check": bool, "version": str, "options": list}
_NO_PATH = re.compile(r"^\S+@\S+:|[<>]|^__\w+__$|^[A-Z ]+ [A-Z ]+$")


def env_refusals(env: Obj, path: FieldPath, version: Version, *, uploads: bool) -> Problems:
    """`uploads` is for `ray job submit`, which turns a local path into an address."""
    given = {key: value for key, value in env.items() if value is not None}
    known = {key: given[key] for key in keys_of("runtime_env", version) if key in given}
    yield from _variables(known.get("env_vars", {}), (*path, "env_vars"))
    if not isinstance(known.get("py_modules", []), list):
        yield _wrong_type((*path, "py_modules"), known["py_modules"], "a list")
    for place, code in code_of(known):
        yield from _code(code, str(place[0]), (*path, *place), version, uploads)
    if "excludes" in known and not _is_strings(known["excludes"]):
        yield Problem((*path, "excludes"), "must be a list of strings", "Write it as one.")
    for installer in ("pip", "uv"):
        if installer in known:
            yield from _packages(installer, known, (*path, installer), version)
    if not isinstance(known.get("conda", ""), str | dict):
        yield _wrong_type((*path, "conda"), known["conda"], "a name or a mapping")
    if len(installers := [key for key in _INSTALLERS if known.get(key)]) > 1:
        message = f"cannot be combined with {installers[0]}"
        yield Problem((*path, installers[1]), message, "List all packages under one of them.")
    if "config" in known:
        yield from _config(known["config"], (*path, "config"))
    if version >= _CONTAINERS_STAND_ALONE_SINCE:
        for key in filter(known.get, ("container", "image_uri")):
            for other in given.keys() - {key, *_BESIDE_A_CONTAINER}:
                hint = "Put the code and its packages in the image."
                yield Problem((*path, other), f"cannot be combined with {key}", hint)


def code_of(env: Obj) -> Iterator[tuple[FieldPath, Any]]:
    """Each path or address from which Ray is to fetch code."""
    if env.get("working_dir") not in (None, ""):
        yield ("working_dir",), env["working_dir"]
    if isinstance(modules := env.get("py_modules"), list):
        yield from ((("py_modules", index), module) for index, module in enumerate(modules))


def _wrong_type(path: FieldPath, value: Any, wanted: str) -> Problem:
    return Problem(path, f"must be {wanted}, but is {kind_of(value)}", f"Write it as {wanted}.")


def _is_strings(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)


def _variables(variables: Any, path: FieldPath) -> Problems:
    if not isinstance(variables, dict):
        if variables not in ([], ""):
            hint = "Write one `NAME: value` on each line."
            yield _wrong_type(path, variables, "a mapping")._replace(hint=hint)
        return
    for name, value in variables.items():
        if not isinstance(value, str):
            message = f"must be a string, but KubeRay reads it as {kind_of(value)}"
            yield Problem((*path, name), message, "Put the value in quotes.")


def _code(code: Any, field: str, path: FieldPath, version: Version, uploads: bool) -> Problems:
    if not isinstance(code, str):
        yield _wrong_type(path, code, "a string")
        return
    try:
        address = urlparse(code)
    except ValueError:
        yield Problem(path, "is a malformed address", "Correct its host.")
        return
    remote, archives = keys_of("remote scheme", version), tuple(keys_of(field, version))
    packed = " or ".join(each for each in archives if each != ".whl" or field == "py_modules")
    if address.scheme in remote:
        if not (address.netloc + address.path).endswith(archives):
            hint = f"Point it at a {packed} file, such as the archive of a Git commit."
            yield Problem(path, f"is not an archive that Ray {release(version)} unpacks", hint)
    elif address.scheme in keys_of("scheme", version):
        return
    elif address.scheme and (not uploads or address.netloc):
        message = f"uses {address.scheme[:20]}:, from which Ray {release(version)} cannot fetch"
        yield Problem(path, message, f"Use one of {', '.join(remote)}.")
    elif not uploads:
        folder = "local:///PATH" if "local" in keys_of("scheme", version) else "PYTHONPATH"
        hint = f"Give the address of a {packed} file. For code in the image, use {folder}."
        yield Problem(path, "must be an address, since nothing uploads a path from here", hint)
    elif _NO_PATH.search(code[:256]):
        hint = f"Give a folder in the submitter, or the address of a {packed} file."
        yield Problem(path, "looks like neither a path nor an address", hint, IN_THE_IMAGE)


def _packages(installer: str, env: Obj, path: FieldPath, version: Version) -> Problems:
    packages = env[installer]
    if isinstance(packages, dict):
        options = keys_of(installer, version)
        for key, value in packages.items():
            wanted = _OPTION_TYPES.get(key.rpartition("_")[2])
            if key not in options:
                message = f"is not an option in Ray {release(version)}"
                yield Problem((*path, key), message, one_of(key, options))
            elif wanted and not isinstance(value, wanted):
                yield _wrong_type((*path, key), value, kind_of(wanted()))
        if "packages" not in packages:
            yield Problem((*path, "packages"), "is required", "List the packages under it.")
            return
        path, packages = (*path, "packages"), packages["packages"]
        if isinstance(packages, list):
            return  # Ray hands these to the installer unchecked.
    if isinstance(packages, str):
        is_fetched = "://" in str(dig(env, "working_dir"))
        if not packages.startswith("/") and (is_fetched or "." not in packages):
            message = "names a requirements file, which Ray reads before it fetches any code"
            yield Problem(path, message, "List the packages, one an entry.", IN_THE_IMAGE)
    elif not isinstance(packages, list):
        yield _wrong_type(path, packages, "a list")
    else:
        for index, package in enumerate(packages):
            if not isinstance(package, str):
                hint = "Write it like `numpy==2.1`."
                yield _wrong_type((*path, index), package, "a string")._replace(hint=hint)


def _config(config: Any, path: FieldPath) -> Problems:
    if not isinstance(config, dict):
        if config:
            yield _wrong_type(path, config, "a mapping")
        return
    seconds = config.get("setup_timeout_seconds", -1)
    if not isinstance(seconds, int) or (seconds <= 0 and seconds != -1):
        message = "must be a whole number above 0, or -1 for no limit"
        yield Problem((*path, "setup_timeout_seconds"), message, "Write one, without quotes.")
    if not isinstance(config.get("eager_install", True), bool):
        yield _wrong_type((*path, "eager_install"), config["eager_install"], "a boolean")
