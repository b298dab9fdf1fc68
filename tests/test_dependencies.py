"""pyproject.toml names what the source uses, and nothing else."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from tests.support.shared import ROOT

# uvicorn is told to use the first two, and zoneinfo falls back on the third.
LOADED_BY_OTHERS = {"httptools", "uvloop", "tzdata"}


def imported_modules():
    for file in (ROOT / "webhook").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_the_dependencies_are_what_is_imported():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    declared = {re.match(r"[\w-]+", each)[0] for each in project["dependencies"]}
    modules = set(imported_modules()) - sys.stdlib_module_names - {"webhook"}
    owners = packages_distributions()
    used = {owners[module][0].lower().replace("_", "-") for module in modules}
    assert declared == used | LOADED_BY_OTHERS
