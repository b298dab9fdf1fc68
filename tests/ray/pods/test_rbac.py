from tests.support.views import cluster_of
from webhook.ray.pods.rbac import build_rbac


def rbac(**example):
    cluster = cluster_of(cluster={"enableInTreeAutoscaling": True}, **example)
    return {each["kind"]: each for each in build_rbac(cluster)}


def test_a_cluster_of_fixed_size_gets_no_rights():
    assert build_rbac(cluster_of()) == []


def test_the_autoscaler_may_scale_its_own_cluster_only():
    assert rbac()["Role"]["rules"] == [
        {"apiGroups": [""], "resources": ["pods"], "verbs": ["get", "list", "watch", "patch"]},
        {
            "apiGroups": ["ray.io"],
            "resources": ["rayclusters"],
            "resourceNames": ["demo"],
            "verbs": ["get", "patch"],
        },
    ]


def test_it_may_resize_pods_where_the_cluster_asks_for_that():
    rules = rbac(metadata={"annotations": {"ray.io/ippr": "{}"}})["Role"]["rules"]
    assert rules[-1] == {"apiGroups": [""], "resources": ["pods/resize"], "verbs": ["patch"]}


def test_the_heads_own_account_is_bound_and_not_made():
    objects = rbac(headPod={"serviceAccountName": "own"})
    assert objects.keys() == {"Role", "RoleBinding"}
    assert [subject["name"] for subject in objects["RoleBinding"]["subjects"]] == ["own"]


def test_long_names_are_cut_as_kuberay_cuts_them():
    objects = rbac(metadata={"name": "abc1" + "b" * 49})
    assert {each["metadata"]["name"] for each in objects.values()} == {"r" + "b" * 49}
