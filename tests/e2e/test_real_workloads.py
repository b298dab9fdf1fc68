"""On real Ray, jobs and Serve applications fail as raygate predicts, and run once mended."""

import subprocess
import sys

from tests.support.node.isolation import isolated
from tests.support.shared import ROOT


def test_a_head_jobs_and_applications_end_as_predicted():
    command = isolated(sys.executable, "-m", "tests.e2e.real_workloads")
    assert subprocess.run(command, cwd=ROOT, timeout=900).returncode == 0
