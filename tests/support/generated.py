"""Seeded, valid clusters of many shapes, and the edits that people and controllers make to them."""

from copy import deepcopy

from tests.support.builders import manifest

GROUP_NAMES = ["cpu", "gpu", "a-b", "GPU.large", "b", "x" * 55]


def group(rng, name):
    least = rng.choice([0, 0, 1, 2])
    spec = manifest()["spec"]["workerGroupSpecs"][0] | {
        "groupName": name,
        "minReplicas": least,
        "maxReplicas": least + rng.choice([0, 1, 5]),
        "replicas": rng.choice([0, 1, 3, 9]),
        "numOfHosts": rng.choice([1, 1, 4]),
    }
    pod = spec["template"]["spec"]
    if rng.random() < 0.3:
        init = {"name": "setup", "image": "a", "resources": {"limits": {"cpu": "3"}}}
        pod["initContainers"] = [init | rng.choice([{}, {"restartPolicy": "Always"}])]
    if rng.random() < 0.1:
        pod["schedulerName"] = "default-scheduler"
    if rng.random() < 0.1:
        spec["suspend"] = True
    return spec


def cluster(rng):
    groups = [group(rng, name) for name in rng.sample(GROUP_NAMES, rng.randint(0, 3))]
    return manifest(
        metadata={"name": rng.choice(["a", "a-b", "c" * 53]), "namespace": "default"},
        cluster={"enableInTreeAutoscaling": rng.random() < 0.5, "workerGroupSpecs": groups},
    )


def edited(rng, obj):
    obj = deepcopy(obj)
    spec, groups = obj["spec"], obj["spec"]["workerGroupSpecs"]
    edit = rng.choice(["size", "size", "size", "add", "remove", "suspend", "autoscale", "label"])
    if edit == "size" and groups:
        field = rng.choice(["replicas", "minReplicas", "maxReplicas", "numOfHosts", "suspend"])
        rng.choice(groups)[field] = rng.random() < 0.5 if field == "suspend" else rng.randint(0, 4)
    elif edit == "add":
        groups.append(group(rng, rng.choice(GROUP_NAMES)))
    elif edit == "remove" and groups:
        groups.remove(rng.choice(groups))
    elif edit == "suspend":
        spec["suspend"] = not spec.get("suspend")
    elif edit == "autoscale":
        spec["enableInTreeAutoscaling"] = not spec["enableInTreeAutoscaling"]
    elif edit == "label":
        obj["metadata"]["labels"]["ray.io/gang-scheduling-enabled"] = rng.choice(["true", "false"])
    return obj
