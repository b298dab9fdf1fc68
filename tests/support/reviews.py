"""AdmissionReviews as an API server writes them, and the pods that KubeRay would create."""

from copy import deepcopy


def review(obj, old=None, namespace="default", **request):
    """Keyword arguments replace fields of the `request`."""
    group, _, version = obj["apiVersion"].rpartition("/")
    usual = {
        "uid": "705ab4f5-6393-11e8-b7cc-42010a800002",
        "kind": {"group": group, "version": version, "kind": obj["kind"]},
        "namespace": namespace,
        "operation": "UPDATE" if old else "CREATE",
        "userInfo": {"username": "alice", "groups": ["system:authenticated"]},
        "object": obj,
        "oldObject": old,
    }
    envelope = {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview"}
    return envelope | {"request": usual | request}


def pod_of(cluster, group=None):
    """The head pod of a stored cluster, or one of the worker group at this index."""
    spec, metadata = cluster["spec"], cluster["metadata"]
    source = spec["headGroupSpec"] if group is None else spec["workerGroupSpecs"][group]
    labels = {
        "ray.io/cluster": metadata["name"],
        "ray.io/node-type": "head" if group is None else "worker",
        "ray.io/group": source.get("groupName", "headgroup"),
    }
    owner = {"apiVersion": "ray.io/v1", "kind": "RayCluster", "controller": True}
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {
            "generateName": f"{metadata['name']}-",
            "labels": labels,
            "ownerReferences": [owner | {"name": metadata["name"], "uid": metadata["uid"]}],
        },
        "spec": deepcopy(source["template"]["spec"]),
    }
