from tests.support.builders import manifest
from webhook.policy import Settings
from webhook.server.cluster_views import BUDGET_BYTES, ClusterViews

SETTINGS = Settings()


def stored(uid="a", version="1", name="demo", padding=0):
    metadata = {"name": name, "uid": uid, "resourceVersion": version}
    return manifest(metadata=metadata | {"annotations": {"padding": "x" * padding}})


def test_a_view_is_reused_only_for_the_same_object_version_and_settings():
    views = ClusterViews()
    first = views.of(stored(), SETTINGS)
    assert views.of(stored(), Settings()) is first
    assert views.of(stored(uid="b"), SETTINGS) is not first
    assert views.of(stored(version="2"), SETTINGS) is not first
    assert views.of(stored(), Settings(mode="audit")).settings.mode == "audit"


def held(views, names):
    return [name for name in names if views.last_seen(("", name))]


def test_a_new_version_takes_the_place_of_the_old_one_and_of_no_other():
    views = ClusterViews()
    views.of(stored(name="other"), SETTINGS)
    for version in range(20):
        views.of(stored(version=str(version), padding=BUDGET_BYTES // 2), SETTINGS)
    assert held(views, ["demo", "other"]) == ["demo", "other"]


def test_views_are_let_go_by_their_bytes_but_never_the_last():
    views = ClusterViews()
    for name in "abcd":
        views.of(stored(name=name, padding=BUDGET_BYTES // 3), SETTINGS)
    assert held(views, "abcde") == ["c", "d"]
    views.of(stored(name="e", padding=2 * BUDGET_BYTES), SETTINGS)
    assert held(views, "abcde") == ["e"]
