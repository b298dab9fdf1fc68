"""The flags that a container is started with."""

from webhook.base.objects import Obj


def flag_values(container: Obj) -> dict[str, str]:
    """Reads `--name=value`, `--name value` and, as "true", a bare `--name`. One dash will do."""
    words = [*container.get("command", ()), *container.get("args", ())]
    flags = {}
    for word, following in zip(words, [*words[1:], "-"], strict=False):
        if word.startswith("-"):
            name, equals, value = word.lstrip("-").partition("=")
            flags[name] = value if equals else "true" if following.startswith("-") else following
    return flags
