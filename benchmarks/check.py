"""`raygate check` as a whole process."""

import compileall
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import yaml

import webhook
from benchmarks import inputs
from benchmarks.measure import report, timed

CHECK = [Path(sys.executable).with_name("raygate"), "check"]
ONLY_PARSE = """
import pathlib, sys, yaml
for file in pathlib.Path(sys.argv[1]).iterdir():
    list(yaml.load_all(file.read_bytes(), yaml.CSafeLoader))
"""
PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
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


def peak_mib(command):
    """Of the largest among a process and its children."""
    return int(subprocess.check_output([sys.executable, "-c", PEAK, *command])) / 2**10


def linked(folder, originals, copies):
    for number in range(copies):
        shutil.copytree(originals, folder / str(number), copy_function=os.link)
    return folder


def write_list(path, count):
    """As `kubectl get -o yaml` prints it."""
    listed = {"apiVersion": "v1", "items": [inputs.cluster() for _ in range(count)], "kind": "List"}
    path.write_text(
        yaml.dump(listed, Dumper=yaml.CSafeDumper) + 'metadata:\n  resourceVersion: ""\n'
    )
    return path


def main():
    compileall.compile_dir(webhook.__path__[0], quiet=1)  # as pip does when it installs
    with tempfile.TemporaryDirectory() as scratch:
        folder, python = write_files(Path(scratch, "files"), 3000), [sys.executable, "-c"]
        compare("check on 3,000 manifests", [*CHECK, folder], [*python, ONLY_PARSE, folder], 7)
        compare("check on one file", [*CHECK, folder / "0.yaml"], [*python, "import fastapi"], 15)
        many, listed = linked(Path(scratch, "many"), folder, 10), Path(scratch, "list.yaml")
        report("check on 30,000 manifests: largest process", peak_mib([*CHECK, many]), "MiB")
        report("check on a List of 5,000", timed(run, [*CHECK, write_list(listed, 5000)]), "s")
