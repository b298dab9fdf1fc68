"""Our differ against jsonpatch's, which is why webhook/admission/patch.py exists."""

import time

import jsonpatch

from benchmarks import inputs
from benchmarks.measure import report
from benchmarks.reviews import SETTINGS, pods_of
from tests.support.builders import admit
from webhook.admission import mutate_pod
from webhook.admission.patch import make_patch
from webhook.ray.schema import normalise


def microseconds(differ, pairs):
    started = time.process_time()
    for before, after in pairs:
        differ(before, after)
    return (time.process_time() - started) / len(pairs) * 1e6


def main():
    pairs = []
    for _ in range(200):
        written = normalise(inputs.cluster())[0]
        stored = admit(written, settings=SETTINGS)[0]
        stored["metadata"]["uid"] = "1"
        pod = pods_of(stored)[-1]
        pairs += [(written, stored), (pod, mutate_pod(pod, stored, SETTINGS))]
    ours, theirs = (microseconds(differ, pairs) for differ in (make_patch, jsonpatch.make_patch))
    report("Making a patch, against jsonpatch", ours, "µs", theirs)
