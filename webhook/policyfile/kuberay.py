"""What the `kuberay` block can get wrong."""

import re
from collections.abc import Iterator

from webhook.policy.kuberay import KubeRaySettings
from webhook.policyfile.choices import unless_among
from webhook.policyfile.document import Fault
from webhook.schedulers import SCHEDULERS
from webhook.schedulers.catalogue import answering_to

_SERVICE_ACCOUNT = re.compile(r"system:serviceaccount:[^:\s]+:[^:\s]+")


def kuberay_faults(kuberay: KubeRaySettings) -> Iterator[Fault]:
    if kuberay.service_account and not _SERVICE_ACCOUNT.fullmatch(kuberay.service_account):
        yield ("kuberay", "serviceAccount"), "must be system:serviceaccount:<namespace>:<name>"
    if (name := kuberay.batch_scheduler) and not answering_to(name, {}):
        yield from unless_among(name, SCHEDULERS, ("kuberay", "batchScheduler"), "a scheduler")
