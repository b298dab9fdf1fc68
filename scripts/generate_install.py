"""Regenerate the files that follow from the Helm chart and from the RayCluster schema."""

import json
import subprocess
from pathlib import Path

from webhook.ray.schema.crds import build_crds
from webhook.sandbox import binaries, webhooks

ROOT = Path(__file__).parent.parent
HEADER = "# Generated from manifests/chart by scripts/generate_install.py. Do not edit.\n"


def render(*flags: str) -> str:
    helm, chart = binaries.ensure("helm")["helm"], ROOT / "manifests/chart"
    command = [helm, "template", webhooks.NAME, chart, f"--namespace={webhooks.NAMESPACE}", *flags]
    return HEADER + subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def generated_files() -> dict[str, str]:
    crd = next(crd for crd in build_crds() if crd["spec"]["names"]["kind"] == "RayCluster")
    return {
        "manifests/chart/files/raycluster-crd.json": json.dumps(crd, separators=(",", ":")) + "\n",
        "manifests/raygate.yaml": render(),
        "certs/cert-manager.yaml": render(
            "--set=certificate.source=cert-manager",
            "--show-only=templates/certificates-cert-manager.yaml",
        ),
    }


if __name__ == "__main__":
    for name, text in generated_files().items():
        (ROOT / name).write_text(text)
