"""Each argument of the SQL functions as a flag, with its help."""

from typing import Any

import click

from vecstore.api.signatures import Function
from vecstore.cli import values

# By argument, or by function.argument where it means something else there.
HELP = {
    "a": "A word.",
    "after": "The later period, or another facet.",
    "against": "Show passages that are unlike the word's uses in this period.",
    "b": "Another word.",
    "background": "Test whether a word moved more than the typical word did, and not only more than chance.",
    "before": "The earlier period, or one facet.",
    "breaks": "The most dates to give for each word.",
    "direction": "List the terms whose frequency rose, fell, or both.",
    "by": "Split by this field, or by facet, in place of time.",
    "compare.group_a": "The values of the field, or saved groups, that make one group.",
    "compare.group_b": "Those that make the other.",
    "control": "Compare only documents alike in this: epoch, a step such as decade, a field, or none.",
    "examples.within": "The period whose senses --sense means. Default: that of the passages.",
    "factor": "The number to multiply by.",
    "facets": "The facets, or other groups, that it stands for.",
    "field": "The field that tells the groups apart, or facet.",
    "group_a": "The words of one group.",
    "group_b": "The words of the other group.",
    "groups": "Give a result for each of these facets or saved groups.",
    "k": "The number of senses. Default: as many as the data show.",
    "marks": "The text to put before and after the term.",
    "measure": "Compare with each group's closest member, or with its mean.",
    "method": "Each step's own neighbours (the default), or the overall ones ranked as Delpech does.",
    "min_count": "Leave out terms used fewer times than this.",
    "minus": "Words to subtract.",
    "missing": "Whether a word with no vector is an error, or is skipped.",
    "name": "The name of the saved period or group.",
    "ordinary": "Leave out proper names, formulae and misprints, as the table of the first 20 does.",
    "others": "The words to compare it with.",
    "pattern": 'Words and question marks, such as "? trade ?".',
    "period": "Epochs and facets, such as 1990, 1990..1995, 1990s or all@UK.",
    "plus": "Words to add.",
    "pool": "How many of the term's overall neighbours compete in each step. Implies --method delpech.",
    "positional.word": 'A word, or a pattern to fill, such as "? trade ?".',
    "query": "A vector such as [1,2,3], or - to read one from standard input.",
    "sample": "Draw this many uses, spread over documents. Default: all.",
    "sense": "Show passages of the sense with this number.",
    "shift": "The offset from the word, from -2 to 2.",
    "source": "The period in which the word had the role.",
    "step": "Group epochs, such as decade or '5 years'. Default: the corpus's epoch.",
    "target": "The period to search.",
    "topn": "How many to list, or all.",
    "vector": "A vector such as [1,2,3], or - to read one from standard input.",
    "within": "Keep to this period.",
    "word": "The word to ask about; or a pattern, such as 'rule of law', 'terror*' or 'a|b'.",
    "words": "The words to ask about.",
}

_BY_SQL_TYPE: dict[str, dict[str, Any]] = {
    "text": {},
    "text[]": {"type": values.WordList(), "multiple": True},
    "integer": {"type": values.integer, "metavar": "N"},
    "float8": {"type": float},
    "boolean": {},
    "vector": {"type": values.vector},
}
_BY_NAME: dict[str, dict[str, Any]] = {
    "direction": {"type": click.Choice(["rising", "falling", "both"])},
    "drift.missing": {"type": click.Choice(["error", "skip", "keep"])},
    "emerging.missing": {"type": click.Choice(["error", "skip", "keep"])},
    "against": {"metavar": "PERIOD"},
    "marks": {"nargs": 2, "metavar": "OPEN CLOSE"},
    "measure": {"type": click.Choice(["max", "mean"])},
    "method": {"type": click.Choice(["neighbours", "delpech"])},
    "missing": {"type": click.Choice(["error", "skip"])},
    "period": {"metavar": "PERIOD"},
    "step": {"metavar": "STEP"},
    "topn": {"type": values.limit, "metavar": "N"},
    "within": {"metavar": "PERIOD"},
}


def flag(function: Function, name: str) -> click.Option:
    """It has no default, since SQL supplies that. A required argument's flag is not listed."""
    default, sql_type = function.defaults.get(name), function.argument_types[name]
    text = HELP.get(f"{function.name}.{name}") or HELP[name]
    spelling = f"--{name.replace('_', '-')}"
    if sql_type == "boolean":
        spelling += f"/--no-{spelling[2:]}"
        default = {True: "yes", False: "no", None: None}[default]
    if default is not None:
        text += f" Default: {' '.join(default) if isinstance(default, tuple) else default}."
    details = _BY_NAME.get(f"{function.name}.{name}") or _BY_NAME.get(name, _BY_SQL_TYPE[sql_type])
    return click.Option([spelling], help=text, hidden=name not in function.defaults, **details)
