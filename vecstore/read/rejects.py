"""What happens to a record that cannot be ingested."""

import json
import os
import threading
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal, NoReturn, Self, TextIO

from vecstore.errors import InputError

# The source of the rows of a SELECT.
QUERY = "--query"


@dataclass
class BadRecord:
    source: str
    line: int
    cause: str
    hint: str | None
    record: str


Reject = Callable[[BadRecord], None]


def stop(bad: BadRecord) -> NoReturn:
    """End the job at the first bad record."""
    unit = "row" if bad.source == QUERY else "line"
    place = f"{bad.source}, {unit} {bad.line}" if bad.line else bad.source
    raise InputError(f"{place}: {bad.cause}", bad.hint)


class RejectsFile:
    """Writes bad records as JSON Lines. The file appears with the first of them."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.count = 0
        self._file: TextIO | None = None
        self._lock = threading.Lock()

    def __call__(self, bad: BadRecord) -> None:
        line = json.dumps(asdict(bad), ensure_ascii=False)
        with self._lock:
            try:
                if self._file is None:
                    mode: Literal["a", "w"] = "a" if self.count else "w"
                    self._file = self.path.open(mode, encoding="utf-8", errors="backslashreplace")
                print(line, file=self._file, flush=True)
            except OSError as error:
                raise InputError(f"cannot write rejects to {self.path}: {error.strerror}") from error
            self.count += 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            if self._file is not None:
                self._file.close()
                self._file = None
