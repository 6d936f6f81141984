"""The `satzilla` command: one module for each subcommand, imported only when it is asked for."""

import importlib
import io
import itertools
import os
import signal
import sys
import warnings
from typing import Any

import click

from satzilla.solvers.errors import InputError, SatzillaWarning

COMMANDS = ("solve", "train", "evaluate", "analyze", "select", "features", "configure", "hydra", "solvers", "mpe")


class _Commands(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """An unset shell variable must not pass for the current folder, or for an option that was left out."""
        for before, word in itertools.pairwise(["", *args]):
            if word.startswith("--") and word.find("=") == len(word) - 1:
                raise click.UsageError(f"{word[:-1]} is empty")
            if not word:
                raise click.UsageError(f"{before if before.startswith('-') else 'an argument'} is empty")
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return importlib.import_module(f"satzilla.cli.{cmd_name}").command if cmd_name in COMMANDS else None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="satzilla-hydra")
def satzilla() -> None:
    """A portfolio SAT solver and algorithm-selection toolkit."""


def main(arguments: list[str] | None = None) -> int:
    """Run a command and return its exit code. Bad input ends in one line on standard error, and exit code 1."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads slow the start, and `solve` forks
    for stream in ("stdin", "stdout", "stderr"):
        if getattr(sys, stream) is None:  # closed by the caller; a pipe of ours must not take its number either
            setattr(sys, stream, open(os.devnull, "r+"))  # noqa: PTH123, SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may not fit the terminal's encoding, or be no Unicode at all
        sys.stdout.reconfigure(errors="backslashreplace")
    terminate = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("always", SatzillaWarning)
            warnings.showwarning = _show_warning
            return satzilla(arguments, "satzilla", standalone_mode=False) or 0
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return 1
    except click.ClickException as error:
        return _fail(error.format_message())
    except click.Abort:
        return _fail("interrupted", 128 + signal.SIGINT)
    except InputError as error:
        return _fail(str(error))
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        return _fail("out of memory")
    finally:
        signal.signal(signal.SIGTERM, terminate)


def _fail(message: str, code: int = 1) -> int:
    click.echo(f"satzilla: error: {message}", err=True)
    return code


def _show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
    print(f"satzilla: warning: {message}", file=sys.stderr)
