"""Amounts of memory and CPU that are legal, and that nothing can run with."""

from webhook.k8s.quantity import UNIT, parse_quantity
from webhook.ray.pods.templates import Container
from webhook.ray.views import Cluster
from webhook.rules.rule import ERROR, WARNING, Problem, Problems, cluster_rule, container_rule

_RUNTIME_MINIMUM = 2**20 * UNIT
_ROOMY_HEAD = 2 * 10**9 * UNIT
_MORE_THAN_ANY_NODE = 10**6 * UNIT


@container_rule(
    "memory-unit-missing",
    ERROR,
    reason="Memory is in bytes, and the suffix `m` means thousandths of one. No container can "
    "start within a limit of less than 1Mi.",
    fix="Use the suffix Mi or Gi.",
    failing="workerContainer: {resources: {limits: {memory: 512m}}}",
    passing="workerContainer: {resources: {limits: {memory: 512Mi}}}",
    when=["resources"],
)
def memory_unit_missing(container: Container) -> Problems:
    for section, amounts in container.spec["resources"].items():
        if section in ("limits", "requests") and "memory" in amounts:
            nanos = parse_quantity(amounts["memory"]) or 0
            if 0 < nanos < _RUNTIME_MINIMUM:
                path = (*container.path, "resources", section, "memory")
                message = f"is {amounts['memory']}, which means {nanos / UNIT:g} bytes"
                yield Problem(path, message, certain=section == "limits")


@container_rule(
    "cpu-in-bytes",
    WARNING,
    reason="The suffix `m` means thousandths of a CPU, but `M` and `Mi` mean millions. No node "
    "has that many.",
    fix="Use a whole number of CPUs, or the suffix m.",
    failing="workerContainer: {resources: {limits: {cpu: 500M}}}",
    passing="workerContainer: {resources: {limits: {cpu: 500m}}}",
    when=["resources"],
)
def cpu_in_bytes(container: Container) -> Problems:
    for section, amounts in container.spec["resources"].items():
        if section in ("limits", "requests") and "cpu" in amounts:
            nanos = parse_quantity(amounts["cpu"]) or 0
            if nanos >= _MORE_THAN_ANY_NODE:
                path = (*container.path, "resources", section, "cpu")
                yield Problem(path, f"is {amounts['cpu']}, which means {nanos // UNIT:,} CPUs")


@cluster_rule(
    "head-memory-low",
    WARNING,
    reason="The head runs the GCS, the dashboard and their agents before any task. With less than "
    "2 GB it is likely to be killed, and the whole cluster goes with it.",
    fix="Give the head a memory limit of 2Gi or more.",
    failing="headContainer: {resources: {limits: {memory: 512Mi}}}",
    passing="headContainer: {resources: {limits: {memory: 2Gi}}}",
)
def head_memory_low(cluster: Cluster) -> Problems:
    limit = cluster.head.limits.get("memory")
    if _RUNTIME_MINIMUM <= (parse_quantity(limit) or 0) < _ROOMY_HEAD:
        path = (*cluster.head.container_path, "resources", "limits", "memory")
        yield Problem(path, f"is {limit}, which leaves the head's own processes little room")
