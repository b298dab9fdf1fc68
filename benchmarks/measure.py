"""Clocks, and the line that each figure is printed on."""

import os
import time
from pathlib import Path


def cpu_seconds(server):
    fields = Path(f"/proc/{server.process.popen.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def timed(work, *args):
    started = time.perf_counter()
    work(*args)
    return time.perf_counter() - started


def report(work, ours, unit, baseline=None):
    beside = f"{baseline:>10,.2f} {unit:<5} {ours / baseline:5.2f}x" if baseline else ""
    print(f"{work:<44}{ours:>10,.2f} {unit:<5}{beside}", flush=True)
