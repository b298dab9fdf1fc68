"""`images.allowed`."""

from collections.abc import Iterator

from webhook.base.objects import dig
from webhook.base.paths import FieldPath
from webhook.base.wording import shown
from webhook.policy.resolve import matches_any
from webhook.ray.pods.templates import templates_of
from webhook.ray.start.images import spellings
from webhook.ray.views import Resource
from webhook.rules.policy.scheduling import allows
from webhook.rules.rule import ERROR, Problem, Problems, resource_rule

_OFFICIAL = "policy: {images: {allowed: ['rayproject/*']}}\n"


@resource_rule(
    "image-not-allowed",
    ERROR,
    reason="The policy limits the images of every container: init containers, the autoscaler and a "
    "job's submitter too.",
    fix="Use an allowed image.",
    failing=_OFFICIAL + "workerPod: {initContainers: [{name: setup, image: busybox}]}",
    passing=_OFFICIAL + "workerPod: {initContainers: [{name: setup, image: rayproject/ray}]}",
)
def image_not_allowed(resource: Resource) -> Problems:
    settings = resource.settings
    if (allowed := settings.images.allowed) is None:
        return
    for path, image in _images(resource):
        is_admins = image == settings.defaults.autoscaler.image
        if not is_admins and not any(matches_any(each, allowed) for each in spellings(image)):
            message = f"is {shown(image)}, which is not allowed here"
            yield Problem(path, message, allows("images.allowed", allowed))


def _images(resource: Resource) -> Iterator[tuple[FieldPath, str]]:
    for template in templates_of(resource):
        for container in template.containers:
            if image := container.spec.get("image"):
                yield (*container.path, "image"), image
        for index, volume in enumerate(template.spec.get("volumes", ())):
            if image := dig(volume, "image", "reference"):
                yield (*template.spec_path, "volumes", index, "image", "reference"), image
