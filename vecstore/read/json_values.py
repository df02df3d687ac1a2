"""JSON that is not one record a line: an array, indented objects, or lists inside an object."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain

import ijson
import numpy as np

from vecstore import limits
from vecstore.errors import InputError
from vecstore.read.columns import normalised
from vecstore.read.streams import ENCODING_HINT, RECORD_BYTES

# ijson passes on what int, Decimal and str raise.
_PARSE_ERRORS = (ijson.JSONError, ValueError, ArithmeticError)
_DIGITS = 1_000
_LONG_NUMBER = re.compile(rb"\d{%d}" % _DIGITS)


def json_values(chunks: Iterable[bytes], source: str, path: str | None) -> Iterator[object]:
    """The items of the lists at a dotted `path`. Without one, those of an array, or objects in a row."""
    chunks = _within_limits(filter(None, chunks), source)
    top = next(chunks, b"")
    lists = _lists(top) if path else {}
    if path:
        prefix = next((lists[name] for name in lists if normalised(name) == normalised(path)), f"{path}.item")
    else:
        prefix = "item" if top.lstrip().startswith(b"[") else ""
    values = ijson.sendable_list()
    parser = ijson.items_coro(values, prefix, multiple_values=True)
    count = unfinished = 0
    try:
        for chunk in chain([top], chunks) if top.strip() else ():
            parser.send(chunk)
            yield from values
            count, unfinished = count + len(values), 0 if values else unfinished + len(chunk)
            values.clear()
            if unfinished > RECORD_BYTES and not path:
                hint = "If the documents are a list inside it, name that with --records."
                raise InputError(f"{source}, record {count + 1}: it is over {RECORD_BYTES:,} bytes", hint)
        if top.strip():
            parser.close()
    except _PARSE_ERRORS as error:
        place = f"{source}, record {count + len(values) + 1}"
        if isinstance(error, UnicodeError) or "UTF8" in str(error):
            raise InputError(f"{place}: the text is not UTF-8", ENCODING_HINT) from error
        raise InputError(f"{place}: not valid JSON ({str(error).splitlines()[0]})") from error
    yield from values
    if path and not count + len(values) and prefix not in lists.values():
        found = ", ".join(repr(name[:80]) for name in list(lists)[:20] if name) or "none"
        hint = "Pass one of them to --records, or leave it out if the file itself lists the documents."
        raise InputError(f"{source}: no list at {path!r}; the lists are {found}", hint)


def _lists(top: bytes) -> dict[str, str]:
    """The dotted path of each list that opens at the start of a file, and ijson's name for its items."""
    lists = {}
    with suppress(*_PARSE_ERRORS):
        for prefix, event, _ in ijson.parse(top, multiple_values=True):
            if event == "start_array":
                lists[".".join(key for key in prefix.split(".") if key != "item")] = f"{prefix}.item"
    return lists


def _within_limits(chunks: Iterable[bytes], source: str) -> Iterator[bytes]:
    """ijson's memory grows with the square of the depth, and a number of 4,300 digits crashes it."""
    depth, quotes_before, escape = 0, 0, b""
    for chunk in chunks:
        data = b" " + escape + chunk
        codes = np.frombuffer(data, np.uint8)
        quotes = np.flatnonzero(codes == ord('"'))
        escaped = codes[quotes - 1] == ord("\\")
        if (codes[quotes[escaped] - 2] == ord("\\")).any() or data.endswith(b"\\"):
            data = data.replace(b"\\\\", b"  ")
            escaped = np.frombuffer(data, np.uint8)[quotes - 1] == ord("\\")
        quotes, escape = quotes[~escaped], b"\\" if data.endswith(b"\\") else b""

        # This bit is all that sets square brackets apart from curly ones.
        curly = codes | 0x20
        brackets = np.flatnonzero((curly == ord("{")) | (curly == ord("}")))
        brackets, probes = (
            places[(np.searchsorted(quotes, places) + quotes_before) % 2 == 0]  # outside strings
            for places in (brackets, np.arange(0, len(data), _DIGITS))
        )
        depths = np.append(depth, np.where(curly[brackets] == ord("{"), 1, -1)).cumsum()
        if depths.max() > limits.JSON_DEPTH:
            raise InputError(f"{source}: the JSON is nested more than {limits.JSON_DEPTH} levels deep")
        if any(_LONG_NUMBER.match(data, place) for place in probes.tolist()):
            raise InputError(f"{source}: a number has {_DIGITS:,} digits or more", "Put it in quotes.")
        depth, quotes_before = depths[-1], quotes_before + len(quotes)
        yield chunk
