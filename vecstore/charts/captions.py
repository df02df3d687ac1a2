"""Periods and lists as a caption gives them."""

import re
from collections.abc import Sequence

_QUOTED = r'"(?:[^"]|"")+"'


def spoken(period: object) -> str:
    """A period in words: up to 1995, 1990 onwards (UK), or just UK for all@UK."""
    # Every second piece is a name in quotes, whose signs mean nothing.
    pieces = re.split(f"({_QUOTED})", str(period))
    names = (piece[1:-1].replace('""', '"') for piece in pieces[1::2])
    time, _, facets = "\0".join(pieces[::2]).partition("@")
    time = re.sub(r"^([^,]+)\.\.$", r"\1 onwards", re.sub(r"^\.\.", "up to ", time))
    time = time.replace("..", " to " if "-" in time else "–")
    facets = re.sub("^!([^,]+)$", r"all but \1", facets)
    text = time if not facets else facets if time == "all" else f"{time} ({facets})"
    return re.sub("\0", lambda _: next(names, ""), text)


def in_sentence(period: str) -> str:
    return re.sub(r"^(?=\d+0s\b)", "the ", spoken(period))


def scope(corpus: str, period: object = "all") -> str:
    return f"Corpus {corpus}." if period == "all" else f"Corpus {corpus}, {spoken(period)}."


def listed(group: Sequence[str]) -> str:
    members = [group] if isinstance(group, str) else list(group)
    return ", ".join(members[:4]) + (f" and {len(members) - 4} more" if len(members) > 4 else "")
