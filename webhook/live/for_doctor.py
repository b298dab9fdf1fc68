"""Gathers what `doctor` examines."""

from base64 import b64decode
from datetime import UTC, datetime

from webhook.base.objects import dig, named
from webhook.diagnosis.doctor.installation import Installation
from webhook.diagnosis.doctor.schedulers import named_schedulers
from webhook.diagnosis.installed import NAME, InstalledRaygate
from webhook.k8s.kinds import LEASE, MUTATING_WEBHOOKS, SECRET
from webhook.live.dry_run import try_create
from webhook.live.for_rules import read_scheduler
from webhook.live.installed import find_operators, ray_crds
from webhook.live.reader import Reader
from webhook.rules.examples import example_from


def read_installation(
    reader: Reader, installed: InstalledRaygate, operator_namespace: str | None
) -> Installation:
    ray_crds(reader)
    reader.get(MUTATING_WEBHOOKS, "", NAME)
    reader.get(LEASE, installed.namespace, NAME)
    operators = find_operators(reader)
    if operators and operator_namespace:
        operators = [each for each in operators if each.namespace == operator_namespace]
    metadata = {"generateName": "raygate-doctor-", "namespace": reader.namespace}
    reader.progress("Trying a RayCluster")
    probe = try_create(reader, example_from({}).manifest | {"metadata": metadata})
    certificate = _certificate(reader, installed)
    installation = Installation(
        reader.snapshot, datetime.now(UTC), installed, operators, certificate, probe
    )
    for scheduler in named_schedulers(installation.every_settings):
        read_scheduler(reader, scheduler)
    return installation


def _certificate(reader: Reader, installed: InstalledRaygate) -> bytes | None:
    """The public half alone leaves this function."""
    mounted = named(dig(installed.deployment, "spec", "template", "spec", "volumes"), "tls")
    if name := installed.flags.get("cert-secret") or dig(mounted, "secret", "secretName"):
        with reader.attempt("get", SECRET, installed.namespace):
            secret = reader.client.find(SECRET, installed.namespace, name)
            return b64decode(dig(secret, "data", "tls.crt") or "")
    return None
