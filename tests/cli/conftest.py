import pytest
import yaml


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes text, bytes or objects to a file in an empty working folder, and returns its name."""
    monkeypatch.chdir(tmp_path)

    def write(name, *content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        data = content[0]
        if not isinstance(data, str | bytes):
            data = yaml.safe_dump_all(content, sort_keys=False)
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return name

    return write


@pytest.fixture
def policy(write):
    def policy(**spec):
        document = {"apiVersion": "raygate.io/v1alpha1", "kind": "Policy", "spec": spec}
        return f"--policy={write('policy.yaml', document)}"

    return policy
