"""The releases of Ray that the generated tables cover, and their wheels.

To cover a new release, add it to RELEASES and run both generators with Python 3.11.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import TypeVar
from zipfile import ZipFile

# The first release of every minor version that can still be installed.
RELEASES = [(2, minor, 0) for minor in (*range(9, 13), *range(20, 25), *range(30, 62))]

Release = tuple[int, int, int]
Key = TypeVar("Key")
Shape = TypeVar("Shape")


def read_releases(
    description: str | None, read: Callable[[ZipFile], Shape]
) -> dict[Release, Shape]:
    """What `read` finds in each wheel. It takes the generator's command line."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--keep-wheels", type=Path, metavar="DIR", help="reuse wheels in DIR")
    kept = parser.parse_args().keep_wheels
    found = {}
    for release in RELEASES:
        with (
            tempfile.TemporaryDirectory() as scratch,
            ZipFile(_wheel(release, kept or Path(scratch))) as wheel,
        ):
            found[release] = read(wheel)
    return found


def _wheel(release: Release, folder: Path) -> Path:
    version = ".".join(map(str, release))
    pattern = f"ray-{version}-*.whl"
    if not any(folder.glob(pattern)):
        download = ["download", "--quiet", "--no-deps", "--only-binary=:all:", "--dest"]
        pip = [sys.executable, "-m", "pip", *download, str(folder), f"ray=={version}"]
        subprocess.run(pip, check=True)
    return next(folder.glob(pattern))


def spans(seen: dict[Release, dict[Key, Shape]]) -> Iterator[tuple[Key, Shape, Release, Release]]:
    """Each key with each shape that it has had, and the first and last release to have it."""
    for key in sorted({key for shapes in seen.values() for key in shapes}):
        for shape, run in groupby(sorted(seen), key=lambda release: seen[release].get(key)):
            releases = list(run)
            if shape is not None:
                yield key, shape, releases[0], releases[-1]
