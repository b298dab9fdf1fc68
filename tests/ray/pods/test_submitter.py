import pytest

from tests.support.views import cluster_of
from webhook.ray.pods.submitter import submitter_job


def submitter(**job):
    return submitter_job(cluster_of(kind="RayJob", job=job).resource.job)


def test_the_default_submitter_runs_the_heads_image_and_is_no_ray_node():
    template = submitter()["spec"]["template"]
    assert [each["image"] for each in template["spec"]["containers"]] == ["rayproject/ray:2.52.0"]
    assert template["metadata"]["labels"]["ray.io/originated-from-cr-name"] == "demo"
    assert "ray.io/cluster" not in template["metadata"]["labels"]


def test_an_authors_template_and_backoff_limit_are_used():
    own = {"spec": {"containers": [{"name": "own"}]}}
    spec = submitter(submitterPodTemplate=own, submitterConfig={"backoffLimit": 0})["spec"]
    assert (spec["template"]["spec"], spec["backoffLimit"]) == (own["spec"], 0)


@pytest.mark.parametrize("mode", ["HTTPMode", "InteractiveMode", "SidecarMode"])
def test_other_modes_have_no_job(mode):
    assert submitter(submissionMode=mode) is None
