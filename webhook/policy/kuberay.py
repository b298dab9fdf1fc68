"""The policy's `kuberay` block."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class KubeRaySettings:
    """Facts about the KubeRay operator that raygate cannot see."""

    service_account: str = ""
    """Its user name, `system:serviceaccount:<namespace>:<name>`."""
    batch_scheduler: str = ""
    """Its own --batch-scheduler. When set, KubeRay makes the gangs and raygate adds none."""
    feature_gates: dict[str, bool] = field(default_factory=dict)
    """Only a gate stated here can make a finding an error."""
