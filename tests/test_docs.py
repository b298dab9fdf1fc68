"""What the manual shows is what the program does."""

import re
import shlex

import pytest

from tests.support.command_line import raygate
from tests.support.shared import ROOT

PAGES = [ROOT / "README.md", ROOT / "certs/README.md", *sorted((ROOT / "docs").glob("*.md"))]
SESSIONS = [
    session
    for page in PAGES
    for session in re.findall(
        r"```console\n\$ raygate (.*?)\n(.*?)```", page.read_text(), re.DOTALL
    )
]


@pytest.mark.parametrize(("command", "shown"), SESSIONS, ids=[command for command, _ in SESSIONS])
def test_a_command_prints_what_is_shown(command, shown, monkeypatch):
    monkeypatch.chdir(ROOT)
    assert raygate(*shlex.split(command)).output == shown


def test_every_link_leads_to_a_file():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\(([^):#]+)[)#]", page.read_text())
    ]
    assert len(links) > 20
    assert [link for page, link in links if not (page.parent / link).exists()] == []


def test_the_policy_that_is_shown_is_valid():
    shown = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/policy.md").read_text(), re.DOTALL)[1]
    assert raygate("check", "-", stdin=shown).stdout == "Checked 1 policy in 1 file: no problems.\n"
