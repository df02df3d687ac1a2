"""A corpus's frozen settings, and the flags that choose them."""

import hashlib
import os
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypedDict
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from vecstore import limits
from vecstore.errors import ArgumentError, InputError

EPOCHS = ("decade", "year", "quarter", "month", "week", "day", "hour", "minute", "label")
TOKENIZERS = ("words", "whitespace")
TOKENIZER_VERSION = 2
# The settings that a set of seeds is made for.
SEED_SETTINGS = ("kind", "tokenizer", "tokenizer_version", "dim", "window", "stop_words", "phrases")
_DEFAULTS: dict[str, dict[str, Any]] = {
    "learned": {"dim": 160, "stop_words": "none"},
    "hashed": {"dim": 300, "stop_words": "top:100"},
}


class Choices(TypedDict, total=False):
    """The creation flags of `ingest`. None leaves a setting as it is."""

    epoch: str | None
    seeds: str | os.PathLike[str] | None
    dim: int | None
    window: int | None
    stop_words: str | os.PathLike[str] | Collection[str] | None
    order: bool | None
    phrases: bool | None
    tokenizer: str | None
    tokenizer_version: int | None
    timezone: str | None
    split: int | None
    freeze: bool | None


@dataclass(frozen=True)
class Settings:
    """Each field is the column of the same name in the view `corpora`."""

    kind: str = "learned"
    epoch: str = "year"
    timezone: str = "UTC"
    tokenizer: str = "words"
    tokenizer_version: int = TOKENIZER_VERSION
    seeds: str = "learned"
    dim: int = 160
    window: int = 5
    stop_words: str = "none"
    order: bool = False
    phrases: bool = False
    split: int | None = None
    frozen: bool = False

    @property
    def has_own_seeds(self) -> bool:
        """Whether the seeds come from the corpus's text alone, so that they can be made again."""
        return self.seeds == self.kind


class Request:
    """Checked choices, in the spelling of `Settings`, and what the files among them hold."""

    def __init__(self, choices: Choices) -> None:
        if unknown := choices.keys() - Choices.__annotations__.keys():
            raise ArgumentError(f"there is no option {min(unknown)!r}")
        given: dict[str, Any] = {name: value for name, value in choices.items() if value is not None}
        self.changes = given
        self.seed_file: Path | None = None
        self.seed_corpus: str | None = None
        self.stop_list: list[str] | None = None
        if "freeze" in given:
            given["frozen"] = given.pop("freeze")
        if given.get("split") == 0:
            given["split"] = None
        if "seeds" in given:
            given["seeds"] = self._read_seeds(os.fspath(given["seeds"]))
        if "stop_words" in given:
            given["stop_words"] = self._read_stop_words(given["stop_words"])
        _check(given)

    def applied_to(self, settings: Settings) -> Settings:
        """Another kind of seeds brings its own defaults."""
        if "seeds" in self.changes and self.seed_corpus is None:
            kind = "hashed" if self.changes["seeds"] == "hashed" else "learned"
            if not settings.has_own_seeds:
                settings = replace(settings, frozen=False)
            if kind != settings.kind:
                settings = replace(settings, kind=kind, **_DEFAULTS[kind])
        settings = replace(settings, **self.changes)
        return settings if settings.has_own_seeds else replace(settings, frozen=True)

    def require_same(self, name: str, settings: Settings) -> None:
        for setting, value in self.changes.items():
            if getattr(settings, setting) != value:
                raise ArgumentError(
                    f'corpus "{name}" has {setting} = {getattr(settings, setting)}, not {value}',
                    "Settings are fixed when a corpus is made. Leave the flag out, "
                    f"or change it with `vecstore rebuild {name} {_flag(setting)} ...`.",
                )

    def _read_seeds(self, seeds: str) -> str:
        if seeds.startswith("corpus:"):
            self.seed_corpus = seeds.removeprefix("corpus:")
        elif seeds not in _DEFAULTS:
            self.seed_file = Path(seeds)
            if not self.seed_file.is_file():
                raise ArgumentError(
                    f"--seeds {seeds}: there is no such file",
                    "Pass learned, hashed, corpus:NAME or a file of word2vec or GloVe vectors.",
                )
            return f"file:{self.seed_file.name}"
        return seeds

    def _read_stop_words(self, given: str | os.PathLike[str] | Collection[str]) -> str:
        if isinstance(given, str) and re.fullmatch(r"none|top:[1-9]\d{0,5}", given):
            return given
        words = read_word_list(given) if isinstance(given, str | os.PathLike) else given
        self.stop_list = sorted(set(words))
        return f"list:{hashlib.sha256(' '.join(self.stop_list).encode()).hexdigest()[:12]}"


def read_word_list(path: str | os.PathLike[str]) -> list[str]:
    """The entries of a file: one to a line, or separated by commas, semicolons or tabs."""
    try:
        text = Path(path).read_text(encoding="utf-8-sig")
    except (OSError, UnicodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8"
        raise InputError(f"cannot read the word list {path}: {cause}") from error
    return [word for entry in re.split(r"[\n,;\t]", text) if (word := entry.strip().strip('"'))]


def check_corpus_name(name: str) -> None:
    if not name or name != name.strip() or not name.isprintable() or len(name.encode()) > limits.NAME_BYTES:
        raise ArgumentError(
            f"a corpus cannot be named {name[:100]!r}",
            f"Use up to {limits.NAME_BYTES} bytes of printable text, with no space at either end.",
        )


def _flag(setting: str) -> str:
    return "--freeze" if setting == "frozen" else f"--{setting.replace('_', '-')}"


def _check(given: dict[str, Any]) -> None:
    for setting, allowed in (("epoch", EPOCHS), ("tokenizer", TOKENIZERS)):
        if given.get(setting, allowed[0]) not in allowed:
            raise ArgumentError(f"{setting} cannot be {given[setting]!r}", f"Choose {', '.join(allowed)}.")
    for setting, low, high in (
        ("dim", 2, limits.DIMENSIONS),
        ("window", 1, limits.WINDOW),
        ("split", 10, 10**8),
        ("tokenizer_version", 1, TOKENIZER_VERSION),
    ):
        value = given.get(setting)
        if value is not None and not (isinstance(value, int) and low <= value <= high):
            raise ArgumentError(f"{setting} cannot be {value!r}", f"Choose from {low} to {high:,}.")
    try:
        ZoneInfo(given.get("timezone", "UTC"))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ArgumentError(
            f"there is no time zone {given['timezone']!r}", "Use an IANA name, such as Europe/Paris."
        ) from None
