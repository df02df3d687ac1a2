"""Version 1 of the `words` tokenizer, for the corpora that recorded it. It must never change."""

import re
import unicodedata
from functools import cache
from pathlib import Path

from vecstore.text.pieces import END

_PLAIN_JOINERS = str.maketrans({"\u2019": "'", "\u02bc": "'", "\u2010": "-", "\u2011": "-", "\u00ad": None})
_JOINER = "[-'\u2019\u02bc\u2010\u2011\u00ad\u200c\u200d]"


def terms_of(pieces: str) -> list[str]:
    run, letter = _patterns()
    # U+02BC is a letter to Unicode, and a joiner here. Bytes lower ASCII alone, which comes before NFC.
    runs = run.findall(pieces.replace("\u02bc", "'").encode().lower().decode())
    terms = (each if each == END else letter.search(each) and normalise(each) for each in runs)
    return [term for term in terms if term]


def normalise(run: str) -> str:
    """The term for a run of word characters; empty if it holds no letter."""
    composed = unicodedata.normalize("NFC", run.translate(_PLAIN_JOINERS))
    term = unicodedata.normalize("NFC", composed.lower().removesuffix("'s"))
    return term if any(map(str.isalpha, term)) else ""


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Those of a run of word characters, and of a letter."""
    ranges = {"L": "", "M": "", "N": ""}
    for line in Path(__file__).with_name("word_characters.txt").read_text("ascii").splitlines():
        if line[0] in ranges:
            ranges[line[0]] += re.sub(r" ?(\w+)", lambda code: chr(int(code[1], 16)), line[1:])
    word = "[{L}{N}][{L}{N}{M}]*+".format_map(ranges)
    return re.compile(f"{END}|{word}(?:{_JOINER}{word})*+"), re.compile(f"[{ranges['L']}]")
