"""`raygate explain`."""

import sys

import click

from webhook.base.wording import closest
from webhook.cli import catalogue
from webhook.cli.terminal import Screen, printable
from webhook.rules.catalogue import BUILT_IN
from webhook.rules.retired import RETIRED


@click.command()
@click.argument("rule", required=False)
@click.option("--markdown", is_flag=True, help="Print the catalogue as the page docs/rules.md.")
def explain(rule: str | None, markdown: bool) -> None:
    """List the rules, or explain one with a failing and a passing example."""
    screen, rules = Screen(sys.stdout), BUILT_IN
    if markdown:
        if rule:
            raise click.UsageError("--markdown prints every rule; leave RULE out")
        screen.write(catalogue.markdown())
    elif rule is None:
        screen.write(catalogue.listing(screen))
    elif rule in rules:
        screen.write(catalogue.explanation(rules[rule], screen))
    elif rule in RETIRED:
        screen.write(f"{rule} (retired)\n\n{screen.paragraph(RETIRED[rule], '  ')}")
    else:
        meant = closest(rule, rules)
        advice = f"did you mean {meant}?" if meant else "`raygate explain` lists them"
        raise click.UsageError(f"there is no rule {printable(rule)}; {advice}")
