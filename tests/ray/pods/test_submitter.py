import pytest

from tests.support.views import cluster_of
from webhook.ray.pods.submitter import submitter_container, submitter_job


def submitter(**job):
    return submitter_job(cluster_of(kind="RayJob", job=job).resource.job)


def test_the_default_submitter_runs_the_heads_image_and_is_no_ray_node():
    template = submitter()["spec"]["template"]
    assert [each["image"] for each in template["spec"]["containers"]] == ["rayproject/ray:2.52.0"]
    assert template["metadata"]["labels"]["ray.io/originated-from-cr-name"] == "demo"
    assert "ray.io/cluster" not in template["metadata"]["labels"]


def test_an_authors_template_and_backoff_limit_are_used():
    own = {"spec": {"containers": [{"name": "own", "command": ["submit"]}]}}
    spec = submitter(submitterPodTemplate=own, submitterConfig={"backoffLimit": 0})["spec"]
    [container] = spec["template"]["spec"]["containers"]
    assert (container["command"], "args" in container) == (["submit"], False)
    assert spec["backoffLimit"] == 0


@pytest.mark.parametrize("mode", ["HTTPMode", "InteractiveMode", "SidecarMode"])
def test_other_modes_have_no_job(mode):
    assert submitter(submissionMode=mode) is None


def test_the_script_quotes_json_as_go_does_and_the_entrypoint_not_at_all():
    job = {
        "entrypoint": " python x.py 'a b' $X\n",
        "runtimeEnvYAML": "pip: ['a>=1']\nenv_vars: {B: 3e-4, A: $HOME}",
        "entrypointNumCpus": 0.5,
        "jobId": "j1",
    }
    [container] = submitter(**job)["spec"]["template"]["spec"]["containers"]
    address = "--address http://demo-xxxxx-head-svc.default.svc.cluster.local:8265"
    assert container["command"] == ["/bin/bash", "-ce", "--"]
    assert container["args"][0].partition("; done ; ")[2] == (
        f"if ! ray job status {address} j1 >/dev/null 2>&1 ; "
        f"then ray job submit {address} --no-wait --runtime-env-json "
        r'"{\"env_vars\":{\"A\":\"$HOME\",\"B\":0.0003},\"pip\":[\"a\\u003e=1\"]}" '
        "--submission-id j1 --entrypoint-num-cpus 0.500000 -- python x.py 'a b' $X ; fi ; "
        f"ray job logs {address} --follow j1"
    )


def test_a_sidecar_submits_once_on_loopback_with_the_clusters_token():
    job = {"submissionMode": "SidecarMode"}
    cluster = cluster_of(kind="RayJob", job=job, cluster={"authOptions": {"mode": "token"}})
    container = submitter_container(cluster)
    assert container["args"][0].partition("; done ; ")[2] == (
        "ray job submit --address http://127.0.0.1:8265 --submission-id demo-xxxxx "
        "-- python train.py ;"
    )
    assert container["env"][-1]["name"] == "RAY_AUTH_TOKEN"
