"""KubeRay judges what Ray can do by `rayVersion` alone, whatever the image."""

from webhook.base.paths import FieldPath
from webhook.base.wording import shown
from webhook.ray.start.images import format_version
from webhook.ray.views import Cluster
from webhook.ray.views.version import Version, parse_version
from webhook.rules.rule import Problem, Problems


def needs_ray(cluster: Cluster, least: Version, path: FieldPath) -> Problems:
    """The problem of the field at `path`, if `rayVersion` does not say `least` or newer."""
    text = cluster.spec.get("rayVersion", "")
    version = parse_version(text)
    if version is None or version < least:
        wanted = format_version(least)
        yield Problem(
            path,
            f"needs rayVersion {wanted} or newer, but that is {shown(text) if text else 'not set'}",
            f"Use an image with Ray {wanted} or newer, and set rayVersion to its version.",
        )
