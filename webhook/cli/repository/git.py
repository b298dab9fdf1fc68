"""What git ignores."""

import os
from pathlib import Path

# A repository's own configuration could name a program for git to run as its file monitor.
_LIST_IGNORED = (
    "git -c core.fsmonitor=false ls-files -z --others --ignored --exclude-standard --directory"
)


def ignored_under(folder: Path) -> set[Path]:
    """Nothing without git or a repository, or if the folder itself is ignored."""
    if not any(Path(each, ".git").exists() for each in (folder, *folder.parents)):
        return set()
    import subprocess

    try:
        listed = subprocess.run(_LIST_IGNORED.split(), cwd=folder, input=b"", capture_output=True)
    except OSError:
        return set()
    ignored = {folder / os.fsdecode(name) for name in listed.stdout.split(b"\0") if name}
    return set() if folder in ignored else ignored
