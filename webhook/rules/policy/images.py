"""`images`."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from webhook.base.objects import dig
from webhook.base.paths import FieldPath, render_path
from webhook.base.wording import shown
from webhook.k8s.containers import CONTAINER_LISTS
from webhook.policy.model import Defaults
from webhook.policy.resolve import matches_any
from webhook.ray.pods.templates import templates_of
from webhook.ray.start.images import parse_image, rewritten, spellings
from webhook.ray.views import Resource
from webhook.ray.workload.runtime_envs import runtime_envs
from webhook.rules.policy.scheduling import allows
from webhook.rules.rule import ERROR, Problem, Problems, resource_rule

_OFFICIAL = "policy: {images: {allowed: ['rayproject/*']}}\n"


@resource_rule(
    "image-not-allowed",
    ERROR,
    reason="The policy limits the images of every container: init containers, the autoscaler, a "
    "job's submitter and a runtime environment's `image_uri` too.",
    fix="Use an allowed image.",
    failing=_OFFICIAL + "workerPod: {initContainers: [{name: setup, image: busybox}]}",
    passing=_OFFICIAL + "workerPod: {initContainers: [{name: setup, image: rayproject/ray}]}",
)
def image_not_allowed(resource: Resource) -> Problems:
    settings = resource.settings
    allowed, denied = settings.images.allowed, settings.images.denied
    if allowed is None and not denied:
        return
    admins = _policy_images(settings.defaults)
    for path, inside, written in _images(resource):
        if written in admins:
            continue
        # Ray pulls a runtime environment's image itself, and raygate edits only pods.
        image = written if inside else rewritten(written, settings.images.rewrite)
        banned = (each for each in denied if _is_denied(written, each) or _is_denied(image, each))
        if pattern := next(banned, None):
            hint = f"The policy's images.denied has {pattern}."
        elif allowed is not None and not any(matches_any(s, allowed) for s in spellings(image)):
            hint = allows("images.allowed", allowed)
        else:
            continue
        pulled = f" (pulled as {shown(image)})" if image != written else ""
        message = f"{render_path(inside)} is {shown(written)}{pulled}, which is not allowed here"
        yield Problem(path, message.lstrip(), hint, about=written, inside=inside)


def _policy_images(defaults: Defaults) -> set[str]:
    """The admin chose these. They are in a spec only where raygate has to write them there."""
    pods = (defaults.pod, *(each.pod for each in defaults.groups))
    sidecars = (each for pod in pods for field in CONTAINER_LISTS for each in pod.get(field, ()))
    volumes = (dig(each, "image", "reference") for pod in pods for each in pod.get("volumes", ()))
    return {defaults.autoscaler.image, *(each.get("image", "") for each in sidecars), *volumes}


def _is_denied(image: str, pattern: str) -> bool:
    """A digest hides no tag, and an image with neither is `latest`."""
    name = image.partition("@")[0]
    names = (image, f"{name}:latest" if image == parse_image(image).repository else name)
    return any(fnmatchcase(each, pattern) for name in names for each in spellings(name))


def _images(resource: Resource) -> Iterator[tuple[FieldPath, FieldPath, str]]:
    """Each image, after its field and, where that holds YAML as text, its place in that text."""
    for template in templates_of(resource):
        for container in template.containers:
            if image := container.spec.get("image"):
                yield (*container.path, "image"), (), image
        for index, volume in enumerate(template.spec.get("volumes", ())):
            if image := dig(volume, "image", "reference"):
                yield (*template.spec_path, "volumes", index, "image", "reference"), (), image
    for field, inside, env in runtime_envs(resource):
        for keys in (("image_uri",), ("container", "image")):
            if (image := dig(env, *keys)) and isinstance(image, str):
                # Ray hands it to podman, which takes the name of a transport before it.
                yield field, (*inside, *keys), image.removeprefix("docker://")
