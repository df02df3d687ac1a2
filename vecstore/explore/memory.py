"""Answers kept for one visit to the page, since several panels and every redrawing ask the same things."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from threading import Lock
from typing import Any, cast
from uuid import uuid4

from vecstore.api.calls import Answer
from vecstore.api.corpus import Corpus
from vecstore.explore.read_only import ReadOnlyDatabase

# Stands on both sides of the word in every passage. No text holds it by chance.
MARK = f"⟦{uuid4()}⟧"
_MOST_ANSWERS = 400


@dataclass
class _Slot:
    """Whoever holds the lock asks the database, and the others wait for that answer."""

    lock: Lock = field(default_factory=Lock)
    filled: bool = False
    answer: Any = None
    warnings: list[str] = field(default_factory=list)


class Memory:
    def __init__(self) -> None:
        self.slot: Callable[[str], _Slot] = lru_cache(_MOST_ANSWERS)(lambda question: _Slot())


class RememberingCorpus(Corpus):
    """Each loading of the page names a new `visit`, and so sees the documents added since the last."""

    database: ReadOnlyDatabase

    def __init__(
        self, database: ReadOnlyDatabase, name: str | None, memory: Memory, visit: str | None
    ) -> None:
        super().__init__(database, name)
        self._memory = memory if visit else Memory()
        self._visit = visit

    def _call(self, method: Callable[..., Answer], arguments: dict[str, Any]) -> Answer:
        if "marks" in arguments:
            arguments = arguments | {"marks": [MARK, MARK]}
        asked = {name: value for name, value in arguments.items() if name != "self"}
        slot = self._memory.slot(repr((self._visit, self.name, method.__name__, asked)))
        warnings = self.database.warnings
        with slot.lock:
            if slot.filled:
                warnings.extend(slot.warnings)
            else:
                earlier = len(warnings)
                slot.answer = super()._call(method, arguments)
                slot.warnings, slot.filled = warnings[earlier:], True
        return cast(Answer, slot.answer)
