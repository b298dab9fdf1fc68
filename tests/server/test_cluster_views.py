from tests.support.builders import manifest
from webhook.policy import Settings
from webhook.server.cluster_views import ClusterViews

SETTINGS = Settings()


def stored(uid="a", version="1"):
    return manifest(metadata={"uid": uid, "resourceVersion": version})


def test_a_view_is_reused_only_for_the_same_object_version_and_settings():
    views = ClusterViews()
    first = views.of(stored(), SETTINGS)
    assert views.of(stored(), SETTINGS) is first
    assert views.of(stored(uid="b"), SETTINGS) is not first
    assert views.of(stored(version="2"), SETTINGS) is not first
    assert views.of(stored(), Settings(mode="audit")).settings.mode == "audit"


def test_old_views_are_let_go():
    views = ClusterViews()
    first = views.of(stored(), SETTINGS)
    for version in range(2, 200):
        views.of(stored(version=str(version)), SETTINGS)
    assert views.of(stored(), SETTINGS) is not first
