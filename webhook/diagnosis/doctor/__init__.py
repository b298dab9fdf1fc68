"""Whether an installation is sound."""

from webhook.diagnosis.doctor import gate, kuberay, schedulers
from webhook.diagnosis.doctor.setup import Check, Setup


def examine(setup: Setup) -> list[Check]:
    return [*kuberay.checks(setup), *gate.checks(setup), *schedulers.checks(setup)]
