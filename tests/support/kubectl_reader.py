"""What real kubectl makes of a file, with no server."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from tests.support.programs import require

# An empty patch changes nothing, and makes kubectl print each object.
ECHO = ["patch", "--local", "--type=json", "--patch=[]", "--output=jsonpath={@}{'\\n'}"]


def read_with_kubectl(data):
    """The objects in these bytes, or None if kubectl refuses them."""
    kubectl = require("kubectl")["kubectl"]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "input.yaml")
        path.write_bytes(data)
        result = subprocess.run(
            [kubectl, *ECHO, "-f", path],
            capture_output=True,
            env={"KUBECONFIG": os.devnull},
            timeout=60,
        )
    if result.returncode:
        return None
    return [json.loads(line, parse_int=_as_go_reads) for line in result.stdout.splitlines()]


def _as_go_reads(digits):
    return int(digits) if -(2**63) <= int(digits) < 2**63 else float(digits)
