"""The root command, which turns errors into messages and exit codes."""

import os
import signal
import sys
import time
import traceback
from typing import Any

import click

from qassay._cli.groups import PluginGroup
from qassay._errors import QassayError, storage_fault

SAVING_S = 5


class _Root(PluginGroup):
    def invoke(self, ctx: click.Context) -> Any:
        _interrupt_on_signals()
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except (KeyboardInterrupt, click.Abort) as interruption:
            click.echo(
                " ".join(["Interrupted.", *getattr(interruption, "__notes__", ())]), err=True
            )
            sys.exit(130)
        except Exception as error:  # noqa: BLE001
            code = _report(error)
            for note in getattr(error, "__notes__", ()):
                click.echo(note, err=True)
            sys.exit(code)


def _interrupt_on_signals() -> None:
    """Treat every polite signal as Ctrl-C, and let no second one cut the saving short."""
    deaf_until = 0.0

    def interrupt(*_: object) -> None:
        nonlocal deaf_until
        if time.monotonic() >= deaf_until:
            deaf_until = time.monotonic() + SAVING_S
            raise KeyboardInterrupt

    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup
            signal.signal(number, interrupt)


def _report(error: Exception) -> int:
    from qassay.terminal import say

    _drop_unwritable_output()
    expected = error if isinstance(error, QassayError) else storage_fault(error)
    if "QASSAY_DEBUG" in os.environ or not (expected or isinstance(error, OSError)):
        traceback.print_exception(error)
    if expected:
        say(f"Error: {expected}", err=True)
        return expected.exit_code
    if isinstance(error, OSError):
        place = f" ({error.filename})" if error.filename else ""
        say(f"Error: {error.strerror or error}{place}. What was already saved is intact.", err=True)
    else:
        say("This is a fault in qassay or in a plugin. Please report it.", err=True)
    return QassayError.exit_code


def _drop_unwritable_output() -> None:
    """Or Python would try it again on leaving, and replace the exit code with its own."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@click.group(cls=_Root, kind="commands", context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="qassay-core", prog_name="qassay")
def main() -> None:
    """Quantum engineering in which the party being scored never computes its own score."""
