"""Rules' examples that need YAML inside YAML."""

from textwrap import indent


def serving(application: str) -> str:
    """A RayService whose one application has these lines besides its name and import path."""
    config = "applications:\n- name: demo\n  import_path: demo:app\n" + indent(application, "  ")
    return f"kind: RayService\nspec:\n  serveConfigV2: |\n{indent(config, '    ')}\n"


def deploying(deployment: str) -> str:
    return serving(f"deployments:\n- name: Model\n{indent(deployment, '  ')}")


def running_in(runtime_env: str) -> str:
    return f"kind: RayJob\njob:\n  runtimeEnvYAML: |\n{indent(runtime_env, '    ')}\n"
