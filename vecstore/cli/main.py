"""The entry point: a group that imports each command's module only when it is wanted."""

import atexit
import gc
import os
from difflib import get_close_matches
from pkgutil import resolve_name
from typing import Any

import click

from vecstore.api.analyses import FUNCTIONS
from vecstore.cli.options import url_option
from vecstore.cli.reporting import reported
from vecstore.version import __version__

# By the heading that --help lists them under.
SECTIONS = {
    "Corpora": {
        "demo": "vecstore.cli.demo:demo",
        "ingest": "vecstore.cli.jobs:ingest",
        "retract": "vecstore.cli.jobs:retract",
        "rebuild": "vecstore.cli.jobs:rebuild",
        "verify": "vecstore.cli.jobs:verify",
        "drop": "vecstore.cli.jobs:drop",
        "info": "vecstore.cli.info:info",
    },
    "Analyses": {name.replace("_", "-"): f"vecstore.cli.analyses:commands.{name}" for name in FUNCTIONS},
    "Word2vec": {
        "train": "vecstore.cli.word2vec:train",
        "import": "vecstore.cli.word2vec:import_",
        "export": "vecstore.cli.word2vec:export",
        "evaluate": "vecstore.cli.word2vec:evaluate",
    },
    "Tools": {
        "explore": "vecstore.cli.explore:explore",
        "sql": "vecstore.cli.sql:sql",
        "db": "vecstore.cli.db:db",
    },
}
_COMMANDS = {name: place for section in SECTIONS.values() for name, place in section.items()}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # SQL's spelling works too.
        place = _COMMANDS.get(cmd_name.replace("_", "-"))
        if place is None and not ctx.resilient_parsing:
            close = get_close_matches(cmd_name, _COMMANDS, n=1)
            ctx.fail(f"No such command {cmd_name!r}." + (f" Did you mean {close[0]!r}?" if close else ""))
        return resolve_name(place) if place else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, _COMMANDS))
        for heading, section in SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl(
                    [
                        (name.ljust(width), resolve_name(place).get_short_help_str(100))
                        for name, place in section.items()
                    ]
                )

    def invoke(self, ctx: click.Context) -> Any:
        with reported():
            return super().invoke(ctx)


@click.group(
    "vecstore",
    cls=_LazyGroup,
    context_settings={"help_option_names": ["--help", "-h"], "max_content_width": 110},
)
@url_option
@click.version_option(__version__, message="vecstore %(version)s")
def main(url: str | None) -> None:
    """Word meaning over time, inside Postgres. Start with `vecstore demo`."""
    # Collecting numba's many lasting objects, as it loads and again at exit, would take half a second.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # The work is spread over threads already, and BLAS's own would spin against them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
