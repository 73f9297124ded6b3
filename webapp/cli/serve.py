"""duck serve"""

import errno
import gc
import logging
import signal
import socket
import sys
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import quote

import click
from filelock import FileLock, Timeout
from waitress import create_server
from waitress.adjustments import Adjustments

from duckseg.errors import UserError
from duckseg.formats.limits import MAX_UPLOAD_BYTES
from webapp.cli.store import opened, store_options
from webapp.corpus.library.projects import DEFAULT
from webapp.corpus.storage import memory
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.team.people import have_accounts
from webapp.corpus.worker.process import supervised_worker
from webapp.views.app import create_app
from webapp.views.guard import is_loopback
from webapp.views.search import warm_up


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs an account.")
@click.option(
    "--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0 takes a free one."
)
@click.option(
    "--proxy", metavar="ADDRESS", help="The IP address of a TLS proxy, whose X-Forwarded headers count."
)
@store_options
def command(host: str, port: int, proxy: str | None, data: Path, project: str) -> None:
    """Serve the review app."""
    memory.share_between_threads()
    with opened(data, project, create=True) as space:
        store = space.db.store
        if (proxy or not is_loopback(host)) and not have_accounts(space.db):
            where = "behind a proxy" if proxy else f"on {host}"
            raise UserError(
                f"Serving {where} would open the corpus to anyone. First run `duck user add NAME`."
            )
        try:
            with FileLock(store.folder / "server.lock", timeout=1):
                _serve(space, host, port, proxy)
        except Timeout:
            raise UserError(
                f"DUCK is already serving {store.folder}. Stop it, or choose another --data."
            ) from None


def _trusting(proxy: str | None) -> dict[str, str]:
    if not proxy:
        return {}
    try:
        return {
            "trusted_proxy": str(ip_address(proxy)),
            "trusted_proxy_headers": "x-forwarded-for x-forwarded-proto",
        }
    except ValueError:
        raise UserError(f"--proxy takes an IP address, such as 127.0.0.1, not {proxy}.") from None


def _listening(host: str, port: int) -> list[socket.socket]:
    """Waitress would bind with SO_REUSEADDR, which on Windows shares a port that is in use."""
    try:
        addresses = Adjustments(host=host, port=port).listen
        return [socket.create_server(address, family=family) for family, _, _, address in addresses]
    except (OSError, ValueError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise UserError(f"Port {port} is in use. Choose another with --port.") from None
        raise UserError(f"Cannot listen on {host}:{port}: {error}") from None


def _serve(space: Workspace, host: str, port: int, proxy: str | None) -> None:
    store = space.db.store
    app = create_app(store)
    warm_up(app, space)
    sockets = _listening(host, port)
    # Waitress takes in a whole body before the app sees it, so it must refuse the absurd ones itself.
    server = create_server(
        app,
        sockets=sockets,
        threads=6,
        ident="DUCK",
        max_request_body_size=3 * MAX_UPLOAD_BYTES,
        **_trusting(proxy),
    )
    port = sockets[0].getsockname()[1]
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    # An export computes in a request's thread. At the default 5 ms it would hold up every decision.
    sys.setswitchinterval(0.0005)
    path = "" if space.name == DEFAULT else f"projects/{quote(space.name)}/"
    if not proxy and not is_loopback(host):
        click.echo(
            "Passwords cross the network unencrypted. Put a TLS proxy in front: see --proxy.", err=True
        )
    # What start-up loaded lives for good, and a collection that walks it stalls a request.
    gc.freeze()
    with supervised_worker(store):
        click.echo(f"DUCK is at http://{f'[{host}]' if ':' in host else host}:{port}/{path}")
        click.echo(f"Its data is in {store.folder}. Stop it with Ctrl+C.")
        server.run()
