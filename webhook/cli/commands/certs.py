"""`raygate certs`."""

from ipaddress import ip_address
from pathlib import Path

import click

from webhook.k8s.names import is_dns_subdomain
from webhook.server.tls.folder import DEVELOPMENT_FILES, write_development_certificates


@click.command()
@click.option(
    "--cert-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default="certs",
    show_default=True,
    help="Where to write ca.crt, tls.crt and tls.key.",
)
@click.option(
    "--host",
    "hosts",
    multiple=True,
    metavar="NAME",
    help="A DNS name or IP address to cover besides loopback. Repeatable.",
)
@click.option("--force", is_flag=True, help="Replace files that are already there.")
def certs(cert_dir: Path, hosts: tuple[str, ...], force: bool) -> None:
    """Make a development CA and serving certificate."""
    existing = [name for name in DEVELOPMENT_FILES if (cert_dir / name).exists()]
    if existing and not force:
        raise click.UsageError(
            f"{cert_dir} already holds {', '.join(existing)}; pass --force to replace them"
        )
    for host in hosts:
        if not _is_host(host):
            raise click.BadParameter(
                f"{host!r} is not a DNS name or an IP address", param_hint="--host"
            )
    try:
        write_development_certificates(cert_dir, hosts)
    except OSError as error:
        raise click.ClickException(f"cannot write {error.filename}: {error.strerror}") from error
    for name in DEVELOPMENT_FILES:
        click.echo(cert_dir / name)


def _is_host(text: str) -> bool:
    try:
        ip_address(text)
    except ValueError:
        return text.isascii() and is_dns_subdomain(text.lower().removeprefix("*."))
    return True
