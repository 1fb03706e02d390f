"""Watch a folder's searches, trials and campaigns in a browser."""

import contextlib
import secrets
from pathlib import Path

import click

from qassay import hookimpl
from qassay.terminal import json_option, say, show_json


@click.command("view")
@click.argument(
    "folder",
    metavar="[DIR]",
    default=".",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
)
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="By default, any free one.")
@click.option("--open", "open_browser", is_flag=True, help="Open the page in your browser.")
@json_option
def command(folder: Path, port: int, open_browser: bool, as_json: bool) -> None:
    """Serve the searches, trials and campaigns in or under DIR, live, until Ctrl-C."""
    from qassay_viewer._folder import Folder
    from qassay_viewer._server import listen, server_for
    from qassay_viewer._site import Site

    site, token = Site(Folder(folder), live=True), secrets.token_hex(16)
    server = server_for(site, token)
    with listen(port) as listener, contextlib.suppress(KeyboardInterrupt):
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/{token}/"
        if as_json:
            show_json({"url": url, "directory": site.folder.root})
        else:
            say(f"Viewing {site.folder.root} at")
            say(f"  {url}", bold=True)
            say("Whoever has this address can start searches as you. Ctrl-C stops the viewer;")
            say("searches that it started go on.")
        if open_browser:
            click.launch(url)
        server.run([listener])


@hookimpl
def qassay_command() -> click.Command:
    return command
