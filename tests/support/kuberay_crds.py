from functools import cache

import yaml

from tests.support.shared import UPSTREAM
from webhook.ray.schema.shapes import KINDS


@cache
def kuberay_crds():
    """KubeRay's own CRDs, in the order of KINDS."""
    files = (UPSTREAM / "crds" / f"ray.io_{kind.lower()}s.yaml" for kind in KINDS)
    return [yaml.load(file.read_bytes(), yaml.CSafeLoader) for file in files]
