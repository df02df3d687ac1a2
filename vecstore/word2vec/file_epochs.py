"""The epoch that each imported file stands for."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from vecstore import limits
from vecstore.errors import ArgumentError
from vecstore.read import arrays
from vecstore.read.dates import readings
from vecstore.read.epochs import epoch_starts
from vecstore.read.path_dates import dated_folders, path_date
from vecstore.read.streams import DECOMPRESSORS
from vecstore.word2vec.storing import Epoch

# By `Precision`.
_UNITS = ("decade", "year", "quarter", "month", "week", "day", "minute", "minute")
_NAMING_HINT = "Give each file its own epoch, as in 1990=old.vec 2000=new.vec."


def file_epochs(files: Sequence[tuple[str | None, Path]], unit: str | None) -> tuple[str, dict[Epoch, Path]]:
    """The size of the epochs, and their files. They are dates if every file has one, and else labels."""
    dates = [name or _date_in(path) for name, path in files]
    found = [readings(date or "") for date in dates]
    undated = [path for (_, path), each in zip(files, found, strict=True) if len(each) != 1]
    if unit == "label" or (undated and unit is None):
        unit, epochs = "label", [Epoch(label, None) for label in _labels(files)]
    elif undated:
        raise ArgumentError(f"{undated[0]}: its name holds no date", _NAMING_HINT)
    else:
        moments, precisions, _ = zip(*(reading for (reading,) in found), strict=True)
        unit = unit or _UNITS[min(precisions)]
        starts = epoch_starts(
            arrays.from_numpy(np.array(moments, np.int64), pa.timestamp("us")),
            arrays.from_numpy(np.array(precisions, np.int8), pa.int8()),
            unit,
            "UTC",
        )
        epochs = [Epoch(str(date), start) for date, start in zip(dates, starts.to_pylist(), strict=True)]
    taken: dict[object, Path] = {}
    for epoch, (_, path) in zip(epochs, files, strict=True):
        key = epoch.name if unit == "label" else epoch.starts
        if key is None:
            raise ArgumentError(f"{path}: {epoch.name} does not settle an epoch of one {unit}", _NAMING_HINT)
        if key in taken:
            raise ArgumentError(f"{taken[key]} and {path} are of the same epoch, {epoch.name}", _NAMING_HINT)
        taken[key] = path
    return unit, dict(zip(epochs, taken.values(), strict=True))


def named_file(argument: str | os.PathLike[str]) -> tuple[str | None, Path]:
    """`FILE` or `EPOCH=FILE`."""
    if isinstance(argument, str) and "=" in argument and not os.path.exists(argument):
        name, _, path = argument.partition("=")
        return name.strip(), Path(path).expanduser()
    return None, Path(argument)


def _stem(path: Path) -> str:
    return Path(path.stem if path.suffix.lower() in DECOMPRESSORS else path.name).stem


def _date_in(path: Path) -> str | None:
    folders = path.parent.parts
    return path_date(folders[len(folders) - dated_folders(folders) :], _stem(path), None)


def _labels(files: Sequence[tuple[str | None, Path]]) -> list[str]:
    labels = [name or _stem(path) for name, path in files]
    if len(set(labels)) < len(labels):
        labels = [name or path.absolute().parent.name for name, path in files]
    for label, (_, path) in zip(labels, files, strict=True):
        plain = label.isprintable() and 0 < len(label.encode()) <= limits.NAME_BYTES
        if not plain or label == "all" or "@" in label:
            raise ArgumentError(f"{path}: {label[:100]!r} cannot be a label", _NAMING_HINT)
    return labels
