"""A finding in YAML that a field holds as text is placed at its own line."""

import pytest
import yaml

from tests.support.builders import manifest
from tests.support.command_line import checked


@pytest.mark.parametrize(
    "line", ["  route_prefix: no-slash", "  routePrefix: /a", "  route_prefix: /a: b"]
)
def test_a_fault_in_the_serve_config_is_at_its_line(write, line):
    config = f"applications:\n- name: a\n  import_path: a:b\n{line}\n  args: {{}}\n"
    text = yaml.dump(manifest(kind="RayService", spec={"serveConfigV2": "CONFIG"}))
    text = text.replace("CONFIG", "|\n    " + config.replace("\n", "\n    "))
    (finding,) = checked(write("a.yaml", text))["findings"]
    assert finding["path"] == "spec.serveConfigV2"
    assert text.splitlines()[finding["line"] - 1].strip() == line.strip()
