"""Upstream files that tests read in place, from a folder beside the checkout."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
UPSTREAM = SHARED / "upstream"
SAMPLES = sorted((UPSTREAM / "samples").glob("*.yaml"))

needs_upstream = pytest.mark.skipif(
    not UPSTREAM.is_dir(), reason="KubeRay's CRDs and samples are not beside this checkout"
)
