"""Rules' examples that need YAML inside YAML."""

from textwrap import indent


def configuring(lines: str) -> str:
    """A RayService whose Serve config has one application, and then these lines."""
    config = f"applications:\n- name: demo\n  import_path: demo:app\n{lines}"
    return f"kind: RayService\nspec:\n  serveConfigV2: |\n{indent(config, '    ')}\n"


def serving(application: str) -> str:
    return configuring(indent(application, "  "))


def deploying(deployment: str) -> str:
    return serving(f"deployments:\n- name: Model\n{indent(deployment, '  ')}")


def running_in(runtime_env: str) -> str:
    return f"kind: RayJob\njob:\n  runtimeEnvYAML: |\n{indent(runtime_env, '    ')}\n"
