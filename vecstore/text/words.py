"""The rules of the `words` tokenizer, from text without markup to terms. docs/text.md states them.

sql/text/ has their twin, for queries and passages, and a test holds the two together.
"""

import unicodedata
from collections.abc import Callable
from functools import partial

import regex

from vecstore.errors import UnsupportedError
from vecstore.text.pieces import END
from vecstore.text.tokens import GAP

# A mark cannot start a word: it belongs to the symbol before it, as in a decomposed "not equal".
_START, _INNER = r"[\p{L}\p{N}]", r"[\p{L}\p{N}\p{M}]"
_SPACE = r"[ \t\n\v\f\r]"
_LINE_END = rf"[ \t]*+[\n\f\r]{_SPACE}*+"
_HYPHEN = r"[-\u2010\u2011⸗]"
_HEBREW = "[א-ת]"
# Thai, Lao, Burmese, Khmer, Japanese and Chinese.
_UNSPACED = (
    r"[\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u0edc-\u0edf\u1000-\u103f\u1780-\u17d3\u3005-\u3007"
    r"\u3041-\u309f\u30a1-\u30fa\u30fc-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff]"
)
_FOLDED = (
    dict.fromkeys("’‘ʼ´`\x92׳", "'")
    | dict.fromkeys("”״", '"')
    | dict.fromkeys("\u2010\u2011⸗", "-")
    # NFKC would turn these into a part of the word before.
    | dict.fromkeys("™℠№℃℉¼½¾", " ")
    # Old print's r, and its small e above a vowel.
    | {"ꝛ": "r", "\u0364": "\u0308"}
    # Arabic's stretching stroke, and characters that show nothing.
    | dict.fromkeys("\u0640\u00ad\u2060\ufe0e\ufe0f\ufeff", "")
)


def _replacing(pattern: str, replacement: str | Callable[[regex.Match[str]], str]) -> Callable[[str], str]:
    return partial(regex.compile(pattern).sub, replacement)


def _segmented(run: regex.Match[str]) -> str:
    if len(run[0]) == 1:
        return f" {run[0]} "
    try:
        from icu4py.breakers import WordBreaker
    except ImportError:
        raise UnsupportedError(
            f'"{run[0][:20]}" is in a script without spaces, and finding its words needs icu4py',
            "Install the extra segment. In a checkout: pip install '.[segment]'",
        ) from None
    return f" {' '.join(WordBreaker(run[0], 'und'))} "


_STEPS: list[Callable[[str], str]] = [
    # Normalising takes the square of a run of marks, and no language piles up this many.
    _replacing(r"(\p{M}{30})\p{M}++", r"\1"),
    partial(unicodedata.normalize, "NFC"),
    # A word broken at a line's end. Scans also write "=" or "¬". "Pre- and post-war" is no break.
    _replacing(
        rf"[-=\u2010\u2011⸗](?<=[\p{{L}}\p{{M}}].){_LINE_END}"
        rf"(?=[\p{{Ll}}\p{{Lo}}])(?!(?:and|und|oder|och)(?!\p{{L}}))",
        "",
    ),
    _replacing(rf"{_HYPHEN}(?<=\p{{Lu}}.){_LINE_END}(?=\p{{Lu}}{{2}})", ""),
    _replacing(rf"[\u00ad¬](?<=[\p{{L}}\p{{M}}].){_SPACE}*+(?=\p{{L}})", ""),
    # Before a capital or a digit, the hyphen is the word's own: "Secretary-General".
    _replacing(rf"{_HYPHEN}{_LINE_END}(?=[\p{{Lu}}0-9])", "-"),
    _replacing(f"[{''.join(_FOLDED)}]", lambda character: _FOLDED[character[0]]),
    partial(unicodedata.normalize, "NFKC"),
    # NFKC takes the vowel "am" of Thai and Lao apart.
    lambda text: text.replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3"),
    # The small letter of I has no dot in a word that is evidently Turkish.
    _replacing(r"I(?:(?=[Şş]|\p{L}{0,60}(?:[İıĞğ]|I[Şş]))|(?<=(?:[İıĞğ]|IŞ)\p{L}{1,60}))", "ı"),
    lambda text: unicodedata.normalize("NFC", text.lower().replace("i\u0307", "i")),
    _replacing(f"{_UNSPACED}++", _segmented),
    # Links and e-mail addresses.
    _replacing(
        r"(?<![a-z0-9])(?:[a-z]{2,10}://|www\.(?=\p{L}|[0-9])|(?<![a-z0-9][.-])[a-z0-9][a-z0-9.-]{0,60}\.[a-z]{2,3}/)"
        r"[!#-;=?-~\p{L}\p{N}\p{M}]++",
        " ",
    ),
    _replacing(r"(?<![@a-z0-9._+-])[a-z0-9._+-]++@[a-z0-9-]++(?:\.[a-z0-9-]++)++", " "),
    # An @ after a word starts no handle.
    _replacing(rf"@(?<={_INNER}@)@*+", " "),
]

_PART = "|".join(
    [
        r"(?:\p{Ll}{1,2}\.){2,}+",  # u.s., ph.d.
        rf"\p{{Ll}}{{1,3}}&\p{{Ll}}{{1,3}}(?!{_INNER})",  # at&t
        rf"(?<!/|[0-9][.,])[0-9]{{1,3}}/[0-9]{{1,3}}(?!{_INNER}|[/.,][0-9])",  # 9/11, but no date
        f"{_START}{_INNER}*+",
    ]
)
# An abbreviation that lacks its last dot.
_UNDOTTED = rf"(?<!\.)(?:ph|\p{{Ll}})(?:\.\p{{Ll}})++(?!\.|{_INNER})"
_JOINER = "|".join(
    [
        r"[-'\u200c\u200d]",  # Persian and Sinhala write the last two inside words.
        "(?<=l)·(?=l)",  # Catalan's col·lecció
        f'(?<={_HEBREW})"(?={_HEBREW}(?:ים|ות|ית|י|ה)?(?!{_INNER}))',  # A Hebrew acronym
    ]
)
_HANDLE = rf"(?<![@_])(?:@|[ur]/(?=[a-z0-9_]{{3}}))(?:_|{_INNER})++(?:'s(?!{_INNER}))?"
_GAP = rf"@(?:{_SPACE}+@){{2,}}(?!_|{_INNER})"
_WORD = regex.compile(
    f"{_GAP}|({END}|{_HANDLE}|(?:{_UNDOTTED}|{_PART})(?:(?:{_JOINER})(?:(?<!'){_UNDOTTED}|{_PART}))*+)"
)
_LAST_DOT = regex.compile(r"(?<=\.\p{Ll})(?=$|[-'\u200c\u200d])")

_ARTICLES = "l|d|un|all|dall|dell|nell|sull|coll"
_OTHER_ELIDED = (
    "[cjmnstv]|qu|jusqu|lorsqu|puisqu|quoiqu|quest|quell|quant|anch|com|cos|dov|senz|tutt|nessun|ciascun"
)
# Only an article loses its vowel before a consonant, as in l'FBI. "D'you" is English.
_CLITICS = regex.compile(
    rf"^(?:(?:{_ARTICLES})'(?=[0-9]|\p{{L}}{{3}})(?!you$)"
    rf"|(?:{_ARTICLES}|{_OTHER_ELIDED})'(?=[aeiouhà-æè-ïò-öù-üœ]|y$))+|(?<!'s)(?:'s)++$"
)
_WORTH_KEEPING = regex.compile(r"\p{L}|/")


def terms_of(pieces: str) -> list[str]:
    for step in _STEPS:
        pieces = step(pieces)
    words = (_CLITICS.sub("", word) if "'" in word else word for word in _WORD.findall(pieces))
    words = (_LAST_DOT.sub(".", word) if "." in word else word for word in words)
    return [word for word in words if word in (END, GAP) or word.isalpha() or _WORTH_KEEPING.search(word)]
