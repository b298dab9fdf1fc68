"""Clocks, and the line that each figure is printed on."""

import time
from pathlib import Path

AS_SHIPPED = "--reload-interval=1"  # A sandbox's server looks at its files five times as often.


def cpu_seconds(server):
    threads = Path(f"/proc/{server.process.popen.pid}/task").iterdir()
    return sum(int((each / "schedstat").read_text().split()[0]) for each in threads) / 1e9


def timed(work, *args):
    started = time.perf_counter()
    work(*args)
    return time.perf_counter() - started


def report(work, ours, unit, baseline=None):
    beside = f"{baseline:>10,.2f} {unit:<5} {ours / baseline:5.2f}x" if baseline else ""
    print(f"{work:<44}{ours:>10,.2f} {unit:<5}{beside}", flush=True)
