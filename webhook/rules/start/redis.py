"""The address of Redis, as the head parses it before it starts the GCS."""

import re

from webhook.base.objects import dig
from webhook.ray.start.call import start_call
from webhook.ray.start.doubts import OWN_COMMAND
from webhook.ray.views import Cluster
from webhook.rules.rule import ERROR, Problem, Problems, cluster_rule
from webhook.rules.workload.embedded import ray_of

_VARIABLE = "RAY_REDIS_ADDRESS"
_OPTIONS = "gcsFaultToleranceOptions"
_HAS_PORT = re.compile(r":[0-9]+\s*$")


@cluster_rule(
    "redis-address-invalid",
    ERROR,
    reason="Ray has no default port for Redis, and takes no database number. The head exits while "
    "it parses such an address.",
    fix="Write it as HOST:6379, with rediss:// in front for TLS.",
    failing=f"cluster: {{{_OPTIONS}: {{redisAddress: redis}}}}",
    passing=f"cluster: {{{_OPTIONS}: {{redisAddress: 'redis:6379'}}}}",
)
def redis_address_invalid(cluster: Cluster) -> Problems:
    head = cluster.head
    if _OPTIONS in cluster.spec and dig(cluster.spec, _OPTIONS, "backend") != "rocksdb":
        address = cluster.spec[_OPTIONS].get("redisAddress")
        path = (*cluster.path, _OPTIONS, "redisAddress")
    elif entry := head.env.get(_VARIABLE):
        address = entry.get("value")
        path = (*head.container_path, "env", head.container["env"].index(entry), "value")
    else:
        return
    # The address is not quoted, since some put a password in it.
    if address and "$" not in address and (fault := _fault(address.partition(",")[0])):
        as_given = (not head.has_own_command or OWN_COMMAND) and start_call(head).complete
        certain = as_given and head.gets_pods and ray_of(cluster.resource).known
        yield Problem(path, fault, certain=certain)


def _fault(address: str) -> str | None:
    scheme, separator, rest = address.partition("://")
    if separator and scheme not in ("redis", "rediss"):
        return "has a scheme other than redis:// or rediss://"
    host = rest if separator else address
    if _HAS_PORT.search(host):
        return None
    return "does not end in a port" if ":" in host else "has no port"
