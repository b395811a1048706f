"""The `tagsense` command: finds its subcommands, and turns every failure into one line."""

import gc
import os
import pkgutil
import signal
import sys
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

import tagsense
from tagsense.base.errors import EXPECTED_ERRORS, one_line, root_cause
from tagsense.base.outputs import protecting
from tagsense.cli import commands
from tagsense.cli.process import tune_process
from tagsense.cli.terminal import reporting, say

INTERRUPTED = 130


JOBS = {
    "Start here": "serve analyze explain define related",
    "Get and read posts": "collect posts stats add refit info",
    "Ask what hashtags mean": "compare classify cluster suggest counterparts variants",
    "Study time and groups": "trends bursts drift contrast quotes",
    "Pass results on": "report map export",
    "Work in two languages": "align glossary translate check adapt",
    "Split hashtags and link entities": "segment link kb",
    "Measure": "evaluate sample",
}


class _GroupedByJob(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for job, names in JOBS.items():
            with formatter.section(job):
                formatter.write_dl(
                    [
                        (name.ljust(width), self.commands[name].get_short_help_str(limit=200))
                        for name in names.split()
                        if name in self.commands
                    ]
                )


app = typer.Typer(
    cls=_GroupedByJob,
    help="Tells what hashtags mean, and carries them across languages.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
    app.add_typer(import_module(_module.name).app)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"tagsense {tagsense.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def run(arguments: list[str]) -> int:
    """Run one command line and return its exit status."""
    try:
        with reporting(), protecting():
            app(arguments, prog_name="tagsense")
    except SystemExit as stop:
        if stop.code == INTERRUPTED:
            say("tagsense: interrupted")
        return int(stop.code or 0)
    except (KeyboardInterrupt, SystemError) as error:  # Numba's, for Ctrl-C in a kernel that returns arrays
        if not isinstance(root_cause(error), KeyboardInterrupt):
            raise
        say("tagsense: interrupted")
        return INTERRUPTED
    except BrokenPipeError:  # as with `| head`: the reader has all it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except EXPECTED_ERRORS as error:
        say(f"tagsense: {one_line(error)}")
        return 1
    return 0


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # clean up as for Ctrl-C
    tune_process()
    status = run(sys.argv[1:])
    gc.freeze()  # spares a last collection
    sys.exit(status)
