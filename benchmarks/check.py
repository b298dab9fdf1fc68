"""`raygate check` as a whole process."""

import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import yaml

from benchmarks import inputs
from benchmarks.measure import report, timed

CHECK = [Path(sys.executable).with_name("raygate"), "check"]
ONLY_PARSE = """
import pathlib, sys, yaml
for file in pathlib.Path(sys.argv[1]).iterdir():
    list(yaml.load_all(file.read_bytes(), yaml.CSafeLoader))
"""


def write_files(folder, count, **shape):
    folder.mkdir(exist_ok=True)
    for number in range(count):
        text = yaml.dump(inputs.cluster(**shape), Dumper=yaml.CSafeDumper)
        (folder / f"{number}.yaml").write_text(text)
    return folder


def run(command):
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def compare(work, ours, baseline, rounds):
    times = [(timed(run, ours), timed(run, baseline)) for _ in range(rounds)]
    ours, baseline = map(median, zip(*times, strict=True))
    report(work, ours, "s", baseline)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder, python = write_files(Path(scratch), 3000), [sys.executable, "-c"]
        compare("check on 3,000 manifests", [*CHECK, folder], [*python, ONLY_PARSE, folder], 3)
        compare("check on one file", [*CHECK, folder / "0.yaml"], [*python, "import fastapi"], 15)
