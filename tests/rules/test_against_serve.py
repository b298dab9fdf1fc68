"""Our model of Serve's config, of `runtime_env` and of the submitter, against Ray's code and bash.

No Ray process is started. To try another release, unpack its wheel onto PYTHONPATH.
"""

import json
import random
import shlex
import subprocess
from collections import Counter
from copy import deepcopy

import pytest
import ray
from ray._private.runtime_env.working_dir import upload_working_dir_if_needed
from ray.runtime_env import RuntimeEnv
from ray.serve import schema
from ray.serve._private.application_state import override_deployment_info
from ray.serve._private.config import DeploymentConfig, ReplicaConfig
from ray.serve._private.deployment_info import DeploymentInfo
from ray.serve.config import AutoscalingConfig

from tests.support.builders import findings
from tests.support.views import cluster_of
from webhook.ray.pods.submitter import submit_script
from webhook.ray.views.version import parse_version
from webhook.ray.workload.keys import keys_of

IMAGE = {"image": f"rayproject/ray:{ray.__version__}"}
ODD = [None, True, -1, 0, 0.5, 2, "2", "many", [], [1], {}, {"a": 1}]
CODE = [
    *("s3://b/a.zip", "https://h/a.zip?v=1", "gs://b/a.tar.gz", "https://h/a.tar.xz", "s3://b/a/"),
    *("https://h/a.git", "http://h/a.zip", "git://h/a.zip", "azure://c/a.zip", "file:///a.zip"),
    *("local:///srv/app", "HTTPS://h/a.zip", "https://h/a.ZIP", "https://[h/a.zip", ".", "/tmp", 7),
    "",
]
ENV = {
    "working_dir": CODE,
    "py_modules": [["s3://b/a.whl"], ["s3://b/a.zip", "s3://b/a.py"], "s3://b/a.zip", [7], []],
    "env_vars": [{"A": "1"}, {"A": "off"}, {"A": 1}, {"A": False}, {"A": None}, ["A=1"], {}, []],
    "pip": [["a"], [], ["a", {"b": 1}], {"packages": ["a"]}, {"package": ["a"]}, 3, None],
    "uv": [["a"], {"packages": ["a"], "uv_check": "no"}, {"packages": ["a"], "uv_check": True}],
    "conda": ["name", {"dependencies": []}, ["a"]],
    "excludes": [["*.log"], "*.log", [], [1]],
    "config": [{"setup_timeout_seconds": n} for n in (60, "60", 0, -1)] + [{"eager_install": 1}],
    "image_uri": ["example.com/a:1"],
    "envVars": [{"A": 1}],
}
SCALING = {
    **{key: [0, 1, 2, 5, 5, *ODD[:3], "x"] for key in ("min_replicas", "initial_replicas")},
    "max_replicas": [0, 1, 3, 9, 9, "4"],
    "upscale_delay_s": ODD,
    "minReplicas": [7],
}
ACTOR = {
    **{key: [0, 0.5, 1, 2, "1", "500m", -1, None] for key in ("num_cpus", "num_gpus")},
    "memory": [10**9, "4Gi"],
    "resources": [{"A": 1}, {"CPU": 1}, {"A": "1"}, {"A": -1}, '{"A": 1}'],
}
BUNDLES = [[{"CPU": 2, "GPU": 2, "A": 1}], [{"CPU": 1}, {"GPU": 1}], [], [{}], [{"CPU": 0}]]
DEPLOYMENT = {
    "num_replicas": [1, 3, "auto", "auto", *ODD],
    **dict.fromkeys(["max_ongoing_requests", "max_queued_requests", "user_config"], ODD),
    "max_replicas_per_node": [1, 0, 101],
    "placement_group_bundles": [*BUNDLES, [{"CPU": 2, "memory": "1Gi"}], {"CPU": 2}],
    "logging_config": [{"log_level": "DEBUG"}, {"log_level": "debug"}, {"level": "DEBUG"}],
}
APPLICATION = {
    "name": ["a", "", 7, None],
    "route_prefix": ["/", "/a", "a", "/a/", "/{id}", None],
    "import_path": ["a.b", "a.b:c", "a", "a:", ":a", "a:b:c", "a.", None],
    "port": [8000],
    "args": ODD,
}
CONFIG = {
    "proxy_location": ["HeadOnly", "headOnly", "Disabled", None],
    "target_capacity": [50, 0, 101, None],
    "http_options": [{"port": 9000}, {"port": "http"}, {"Port": "x"}, None],
    "logging_config": [{"encoding": "JSON"}, {"encoding": "json"}, None],
}


def some(rng, choices, chance):
    return {
        key: deepcopy(rng.choice(each)) for key, each in choices.items() if rng.random() < chance
    }


def serve_config(rng):
    def application(name):
        deployment = {"name": "D"} | some(rng, DEPLOYMENT, 0.12)
        deployment |= some(rng, {"autoscaling_config": [some(rng, SCALING, 0.4)]}, 0.25)
        options = some(rng, ACTOR, 0.2) | some(rng, {"runtime_env": [some(rng, ENV, 0.1)]}, 0.1)
        deployment |= some(rng, {"ray_actor_options": [options]}, 0.4)
        usual = {"name": name, "route_prefix": f"/{name}", "import_path": "m:app"}
        env = {} if "runtime_env" in options else {"runtime_env": some(rng, ENV, 0.05)}
        return usual | env | {"deployments": [deployment]} | some(rng, APPLICATION, 0.05)

    names = rng.choice(["a", "a", "a", "ab"])
    return {"applications": list(map(application, names))} | some(rng, CONFIG, 0.05)


def single_changes():
    """Each value alone, so that no other fault can excuse a false denial."""

    def each_of(choices):
        return [{key: value} for key, values in choices.items() for value in values]

    options = each_of(ACTOR) + each_of({"runtime_env": each_of(ENV)[::4]})
    nested = {"autoscaling_config": each_of(SCALING), "ray_actor_options": options}
    deployments = [[{"name": "D"} | each] for each in each_of(DEPLOYMENT | nested)]
    nested = {"runtime_env": each_of(ENV), "deployments": deployments}
    applications = [[{"import_path": "m:app"} | each] for each in each_of(APPLICATION | nested)]
    usual = {"applications": [{"import_path": "m:app"}]}
    return [usual | each for each in each_of(CONFIG | {"applications": applications})]


def validate_remote(env):
    """As for any task or actor, to which nothing uploads a path."""
    from ray._private.utils import get_runtime_env_info

    validated = RuntimeEnv(**deepcopy(env))
    get_runtime_env_info(validated, is_job_runtime_env=False, serialize=True)
    for code in filter(None, [validated.get("working_dir"), *validated.get("py_modules", ())]):
        assert "://" in code


PLAIN = DeploymentInfo(
    deployment_config=DeploymentConfig(),
    replica_config=ReplicaConfig.create("m.D"),
    start_time_ms=0,
    deployer_job_id="",
    route_prefix="/",
)


def deploy(config):
    """What Serve does with a config, for applications that each have one plain deployment."""
    model = schema.ServeDeploySchema
    validate = getattr(model, "model_validate", None) or model.parse_obj
    for application in validate(deepcopy(config)).applications:
        validate_remote(application.runtime_env)
        named = override_deployment_info.__code__.co_varnames[0] == "app_name"
        [built] = override_deployment_info(*["a"] * named, {"D": PLAIN}, application).values()
        validate_remote(built.replica_config.ray_actor_options.get("runtime_env", {}))
        assert (built.route_prefix or "/").startswith("/")


def refuses(action, *arguments):
    try:
        action(*arguments)
    except Exception as error:
        return repr(error)
    return None


def denials(rule, **example):
    found = findings(headContainer=IMAGE, workerContainer=IMAGE, **example)
    return [each.message for each in found if each.rule == rule and each.severity == "error"]


def compare(outcomes, subject, ours, theirs):
    assert theirs or not ours, (subject, ours)
    outcomes["denied" if ours else "missed" if theirs else "fine"] += 1
    if theirs and not ours:
        print("missed:", subject, theirs)


@pytest.mark.parametrize(
    ("place", "model"),
    [
        ("config", schema.ServeDeploySchema),
        ("applications", schema.ServeApplicationSchema),
        ("deployments", schema.DeploymentSchema),
        ("ray_actor_options", schema.RayActorOptionsSchema),
        ("autoscaling_config", AutoscalingConfig),
    ],
)
def test_the_table_has_the_keys_of_the_installed_ray(place, model):
    fields = getattr(model, "model_fields", None) or model.__fields__
    assert keys_of(place, parse_version(ray.__version__)).keys() == fields.keys()


def test_we_deny_only_a_config_that_serve_refuses_and_miss_few():
    rng, outcomes = random.Random(1), Counter()
    for config in [*single_changes(), *(serve_config(rng) for _ in range(400))]:
        spec = {"serveConfigV2": json.dumps(config)}
        ours = denials("serve-config-invalid", kind="RayService", spec=spec)
        compare(outcomes, config, ours, refuses(deploy, config))
    assert min(outcomes["denied"], outcomes["fine"]) > 150, outcomes
    assert outcomes["missed"] < outcomes["denied"] / 25, outcomes


def submit(env):
    """What `ray job submit` does with it, in an image that has every local path."""
    env = deepcopy(env)
    if env.get("working_dir") in (".", "/tmp"):
        env["working_dir"] = "gcs://_ray_pkg_0.zip"
    if "include_gitignore" in upload_working_dir_if_needed.__code__.co_varnames:
        upload_working_dir_if_needed(env, include_gitignore=False)
    validate_remote(env)


@pytest.mark.parametrize(("mode", "run"), [("K8sJobMode", submit), ("HTTPMode", validate_remote)])
def test_we_deny_only_a_runtime_env_that_ray_refuses_and_miss_few(mode, run):
    rng, outcomes = random.Random(2), Counter()
    for _ in range(1000):
        env = some(rng, ENV, 0.15)
        job = {"runtimeEnvYAML": json.dumps(env), "submissionMode": mode}
        compare(
            outcomes, env, denials("job-input-invalid", kind="RayJob", job=job), refuses(run, env)
        )
    assert min(outcomes["denied"], outcomes["fine"]) > 200, outcomes
    assert outcomes["missed"] < outcomes["denied"] / 20, outcomes


PIECES = [
    *("train", "train", "--n=1", "'a b'", '"a b"', '"train a"', "A=1", "A='a b'", "a#b", "'#'"),
    *("# note", "\n", "\\\n", ";", "&&", "|", "&", "'", '"', "(a)", "2>&1", "$DATA", "'$DATA'"),
    *('"${DATA}"', "\\$DATA", "<<END\ntext\nEND", "<<'END'\nit's\nEND\ntrue", "<<<a"),
]
# The stand-in for Ray writes the job's words to descriptor 3.
STAND_INS = """
python() { :; }; train() { :; }
ray() {
    [ "$2" = status ] && return 1; [ "$2" = submit ] || return 0
    while [ "$1" != -- ]; do shift; done; shift; [ $# != 0 ] && printf '%s\\0' "$@" >&3
}
"""


def submitted(job, folder, **env):
    """The words that reach Ray; None if none do."""
    script = submit_script(cluster_of(kind="RayJob", job=job).resource.job)
    words = folder / "words"
    command = ["/bin/bash", "-ce", f"exec 3>{words}; {STAND_INS} eval {shlex.quote(script)}"]
    subprocess.run(command, cwd=folder, env={"PATH": ""} | env, capture_output=True, input=b"")
    return words.read_text().split("\0")[:-1] or None


@pytest.mark.parametrize("mode", ["K8sJobMode", "SidecarMode"])
def test_we_deny_only_an_entrypoint_that_never_runs_and_see_each_lost_variable(mode, tmp_path):
    rng, outcomes = random.Random(3), Counter()
    head = {"env": [{"name": "DATA", "value": "/data"}]}
    for _ in range(400):
        entrypoint = " ".join(["train"] * (rng.random() < 0.7) + rng.choices(PIECES, k=2))
        job = {"entrypoint": entrypoint, "submissionMode": mode}
        found = {
            each.rule: each.severity
            for each in findings(kind="RayJob", job=job, headContainer=head)
        }
        words = submitted(job, tmp_path)
        fails = not words or " " in words[0].strip()
        assert fails or found.get("entrypoint-invalid") != "error", entrypoint
        assert found or not fails, entrypoint
        if not fails and "entrypoint-invalid" not in found:
            loses = words != submitted(job, tmp_path, DATA="/data")
            assert loses == ("submitter-expands-variable" in found), entrypoint
            outcomes["loses"] += loses
        outcomes[fails] += 1
    assert min(outcomes[True], outcomes[False]) > 60
    assert outcomes["loses"] > 10
