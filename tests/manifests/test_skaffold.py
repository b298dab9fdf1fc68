import json

import jsonpatch
import jsonschema_rs
import pytest
import yaml

from tests.support.chart import documents, helm, only
from tests.support.shared import ROOT, UPSTREAM, needs_upstream

CONFIG = yaml.safe_load((ROOT / "skaffold.yaml").read_text())
PROFILES = {profile["name"]: profile for profile in CONFIG["profiles"]}
DIGEST = f"sha256:{'0' * 64}"
BUILT = {"REPO": "registry.example.com/raygate", "TAG": "v1", "DIGEST": DIGEST}


def activated(profile):
    return jsonpatch.apply_patch(CONFIG, PROFILES[profile]["patches"])


@needs_upstream
def test_it_fits_skaffold_s_schema_under_every_profile():
    schema = json.loads((UPSTREAM / "skaffold-v4beta11.json").read_text())
    validator = jsonschema_rs.Draft7Validator(schema)
    for config in (CONFIG, *map(activated, PROFILES)):
        validator.validate(config)
    assert not validator.is_valid(CONFIG | {"deploy": {"helm": {"release": []}}})


@pytest.mark.parametrize(
    ("profile", "replicas", "tag"), [("development", 1, "v1"), ("production", 2, f"v1@{DIGEST}")]
)
def test_a_profile_s_values_fit_the_chart(profile, replicas, tag):
    (release,) = activated(profile)["deploy"]["helm"]["releases"]
    values = release.get("setValues", {}) | release["setValueTemplates"]
    settings = ",".join(f"{key}={value}" for key, value in values.items())
    for name, value in BUILT.items():
        settings = settings.replace(f"{{{{.IMAGE_{name}_raygate}}}}", value)
    text = helm("template", release["name"], ROOT / release["chartPath"], f"--set={settings}")
    deployment = only(documents(text), "Deployment")["spec"]
    assert deployment["replicas"] == replicas
    assert deployment["template"]["spec"]["containers"][0]["image"] == f"{BUILT['REPO']}:{tag}"
