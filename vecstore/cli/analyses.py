"""One command for each SQL function, made from its method."""

from pathlib import Path
from types import SimpleNamespace
from typing import Any

import click
from click.core import ParameterSource

from vecstore.api.analyses import FUNCTIONS
from vecstore.api.corpus import Corpus
from vecstore.api.rows import Rows
from vecstore.api.signatures import Function
from vecstore.cli.arguments import flag
from vecstore.cli.options import corpus_option, format_option, open_store, show, url_option, write
from vecstore.formats import flatten

# The argument that takes any values left over after the required ones.
_LEFT_OVER = {
    "most_similar": "plus",
    "embed": "words",
    "neighbours": "words",
    "similarities": "others",
    "change_points": "words",
    "positional": "shift",
}
_CHARTED = (
    "sense_shares",
    "frequency",
    "timeline",
    "trajectory",
    "equivalents",
    "similarities",
    "association",
    "drift",
    "drivers",
    "explain_drift",
    "compare",
)
_CHART_SUFFIXES = (".png", ".svg", ".pdf", ".html")
# These rank every term, which is too much for a screen.
_RANKINGS = ("drift", "change_points")
_TABLE_ROWS = 20
_CONFIRMATIONS = {
    "save_period": "Saved the period {name}.",
    "drop_period": "Dropped the period {name}.",
    "save_group": "Saved the group {name}.",
    "drop_group": "Dropped the group {name}.",
}


class Analysis(click.Command):
    """Required arguments come in order, or by flag as in SQL's named notation."""

    def __init__(self, function: Function) -> None:
        self.function = function
        self.flags = {name: flag(function, name) for name in function.argument_types if name != "corpus"}
        self.required = [name for name, option in self.flags.items() if option.hidden]
        self.left_over = _LEFT_OVER.get(function.name)
        super().__init__(
            function.name.replace("_", "-"),
            help=function.summary,
            short_help=function.summary,
            callback=self._run,
            params=[click.Argument(["values"], nargs=-1), *self.flags.values()],
            # A negative number looks like an unknown option.
            context_settings={"ignore_unknown_options": bool({"shift", "factor"} & self.flags.keys())},
        )
        if function.name == "association":
            click.option("--by-step", is_flag=True, help="List every step, in place of the tally.")(self)
        if function.name in _CHARTED:
            click.option(
                "--plot",
                type=click.Path(dir_okay=False, path_type=Path),
                callback=_check_chart_path,
                help="Also draw a chart, as .png, .svg, .pdf or .html.",
            )(self)
        for option in (corpus_option, format_option, url_option):
            option(self)

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        pieces = [name.upper() for name in self.required]
        if self.left_over in self.required:
            pieces[-1] += "..."
        elif self.left_over:
            pieces.append(f"[{self.left_over.upper()}]" + "..." * self.flags[self.left_over].multiple)
        return ["[OPTIONS]", *pieces]

    def required_help(self) -> list[tuple[str, str]]:
        return [(name.upper(), self.flags[name].help or "") for name in self.required]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        if self.required:
            with formatter.section("Arguments"):
                formatter.write_dl(self.required_help())
        super().format_options(ctx, formatter)
        if any(option.multiple for option in self.flags.values()):
            formatter.write_paragraph()
            formatter.write_text(
                "A list of words is written a,b,c or is a file, such as words.txt or ./words."
            )

    def _run(
        self,
        values: tuple[str, ...],
        corpus: str | None,
        output_format: str,
        url: str | None,
        plot: Path | None = None,
        by_step: bool = False,
        **flags: Any,
    ) -> None:
        arguments = self._bind(list(values), flags)
        name = self.function.name
        if name == "positional" and "?" in arguments["word"]:
            if "shift" in arguments:
                raise click.UsageError("A pattern takes no shift: its question marks give the places.")
            name, arguments["pattern"] = "fill", arguments.pop("word")
        if plot:
            # Before the query, in case the extra is missing.
            from vecstore import charts

        handle = open_store(url).corpus(corpus)
        _answer(
            handle,
            "association_tally" if name == "association" and not by_step else name,
            arguments,
            output_format,
        )
        if plot:
            charts.save(charts.chart(handle, name, **arguments), plot)
            click.echo(f"The chart is in {plot}", err=True)

    def _bind(self, values: list[str], flags: dict[str, Any]) -> dict[str, Any]:
        """The arguments that were given, by name."""
        context = click.get_current_context()
        if self.context_settings["ignore_unknown_options"]:
            for value in values:
                if value.startswith("--"):
                    raise click.NoSuchOption(value)
        given = {
            name: value
            for name, value in flags.items()
            if context.get_parameter_source(name) is ParameterSource.COMMANDLINE
        }

        def take(name: str, texts: list[str]) -> None:
            option = self.flags[name]
            try:
                converted = tuple(option.type(text) for text in texts)
            except click.BadParameter as error:
                raise click.BadParameter(error.message, param_hint=name.upper()) from None
            given[name] = given.get(name, ()) + converted if option.multiple else converted[0]

        for name in self.required:
            if name not in given:
                if not values:
                    raise click.UsageError(f"Missing argument {name.upper()}.")
                take(name, [values.pop(0)])
        if values:
            rest = self.left_over
            if not rest or not (self.flags[rest].multiple or (len(values) == 1 and rest not in given)):
                raise click.UsageError(f"Got unexpected extra arguments ({' '.join(values)}).")
            take(rest, values)
        return {
            name: [word for words in value for word in words] if self.flags[name].multiple else value
            for name, value in given.items()
        }


def _answer(corpus: Corpus, name: str, arguments: dict[str, Any], output_format: str) -> None:
    shortened = name in _RANKINGS and output_format == "table" and not {"topn", "words"} & arguments.keys()
    result = getattr(corpus, name)(
        **({"topn": _TABLE_ROWS + 1, "ordinary": True} if shortened else {}) | arguments
    )
    if name in _CONFIRMATIONS:
        click.echo(_CONFIRMATIONS[name].format_map(arguments), err=True)
    elif shortened and len(result) > _TABLE_ROWS:
        show(Rows(result.columns, result[:_TABLE_ROWS]))
        click.echo(f"These are the first {_TABLE_ROWS}. For more, pass --topn N or --format csv.", err=True)
    elif isinstance(result, Rows):
        show(result, output_format)
    elif output_format != "table":
        show(Rows([name], [(result,)]), output_format)
    elif result is not None:
        write(f"{result:.3f}\n" if isinstance(result, float) else f"{flatten(result)}\n")
    if shortened and "ordinary" not in arguments:
        click.echo("Names, formulae and misprints are left out. --no-ordinary lists them too.", err=True)


def _check_chart_path(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in _CHART_SUFFIXES:
        raise click.BadParameter(f"{path} must end in one of {', '.join(_CHART_SUFFIXES)}.")
    if path and not path.parent.is_dir():
        raise click.BadParameter(f"there is no folder {path.parent}.")
    return path


commands = SimpleNamespace(**{name: Analysis(function) for name, function in FUNCTIONS.items()})
