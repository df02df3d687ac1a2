"""Writes periods as the SQL functions read them."""

import re
from collections.abc import Iterator


def quoted(name: str) -> str:
    """A label or a facet, in quotes if a period would give any of its signs a meaning."""
    plain = re.fullmatch(r"\w([\w -]*\w)?", name) and name.lower() != "all"
    return name if plain else '"' + name.replace('"', '""') + '"'


def ends(step: str, epoch: str) -> list[str]:
    """How a range that starts with a step starts, and how one that ends with it ends."""
    parts = [quoted(step)] if epoch == "label" else step.split("..")
    return [parts[0], parts[-1]]


def joined(first: str, last: str, epoch: str) -> str:
    """The period from one step to another."""
    start, end = ends(first, epoch)[0], ends(last, epoch)[1]
    return start if start == end else f"{start}..{end}"


def readings(text: str) -> Iterator[str]:
    """The periods that typed text may mean, likeliest first: itself, a caption's wording, or facets alone."""
    yield text
    bracketed = re.fullmatch(r"(.*?) *\((.+)\)", text)
    time, facets = bracketed.groups() if bracketed else text.partition("@")[::2]
    time = re.sub(r"(?i)^up to +| +to +| +onwards?$", "..", time.strip())
    yield f"{time}@{_facets(facets)}" if facets else time
    yield f"all@{_facets(text)}"


def _facets(text: str) -> str:
    return re.sub(r"(?i)^all but +", "!", text)
