"""What twenty custom rules add to the server's CPU time for a review."""

from itertools import cycle
from pathlib import Path

import orjson
import yaml

from benchmarks import inputs
from benchmarks.measure import AS_SHIPPED, report
from benchmarks.turns import seconds_per_review
from tests.support.builders import admit, settings_of
from tests.support.gate import running_gate
from tests.support.reviews import review
from tests.support.served import MountedPolicy
from webhook.ray.schema import normalise
from webhook.sandbox.server import start_raygate

REVIEWS = 5000
LIBRARY = Path(__file__).parent.parent / "examples/policies/library"
# What the library asks of a cluster.
COMPLIANT = {"rayVersion": "2.52.0", "authOptions": {"mode": "token"}}


def library():
    files = sorted(LIBRARY.glob("*.yaml"))
    return [rule for file in files for rule in yaml.safe_load(file.read_text())["spec"]["custom"]]


def start_with_twenty(gate, name, rules):
    """The given ones, again and again. No two have the same text, so none answers for another."""
    twenty = [
        rule | {"name": f"rule-{n}", "expression": f"{rule['expression']} // {n}"}
        for n, rule in zip(range(20), cycle(rules))
    ]
    policy = MountedPolicy(gate.plane.folder / name, inputs.GANGED | {"custom": twenty})
    return start_raygate(gate.plane, [f"--policy={policy.file}", AS_SHIPPED])


def compliant_review():
    obj = normalise(inputs.cluster())[0]
    obj["metadata"]["labels"] = {"cost-centre": "1", "run": obj["metadata"]["name"]}
    obj["spec"] |= COMPLIANT
    obj["spec"]["headGroupSpec"]["rayStartParams"] = {"num-cpus": "0"}
    return orjson.dumps(review(admit(obj, settings=settings_of(inputs.GANGED))[0]))


def main():
    with running_gate(inputs.GANGED, flags=[AS_SHIPPED]) as gate:
        podless = [rule for rule in library() if "group.pod." not in rule["expression"]]
        servers = [
            start_with_twenty(gate, "all", library()),
            start_with_twenty(gate, "podless", podless),
            gate.server,
        ]
        bodies = [compliant_review() for _ in range(REVIEWS)]
        times = seconds_per_review(servers, "/validate", bodies)
        with_pods, without, baseline = (seconds * 1e6 for seconds in times)
        report("/validate with 20 custom rules, CPU time", with_pods, "µs", baseline)
        report("  if none reads group.pod", without, "µs", baseline)
