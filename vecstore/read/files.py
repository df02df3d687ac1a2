"""Paths, globs and folders as a list of files, each with its format."""

import glob
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from vecstore.errors import ArgumentError, InputError
from vecstore.read.options import ReadOptions
from vecstore.read.path_dates import dated_folders
from vecstore.read.streams import DECOMPRESSORS, STANDARD_INPUT

Paths = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]

FORMATS = {
    "csv": "csv",
    "tsv": "csv",
    "jsonl": "jsonl",
    "ndjson": "jsonl",
    "json": "json",
    "parquet": "parquet",
    "pq": "parquet",
    "xlsx": "xlsx",
    "xlsm": "xlsx",
    "xls": "xlsx",
    "ods": "xlsx",
    "txt": "txt",
    "text": "txt",
}


@dataclass(frozen=True)
class File:
    path: Path | None  # None is standard input
    name: str
    format: str | None  # None leaves it to the first character
    folders: tuple[str, ...] = ()  # those that may date or label a text file, and that begin its id

    @property
    def plain_name(self) -> Path:
        return _uncompressed(Path(self.name))

    @property
    def id(self) -> str:
        return "/".join((*self.folders, self.plain_name.name))


def find_files(paths: Paths, options: ReadOptions) -> list[File]:
    """Each file once, in a fixed order."""
    given = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    several_folders = sum(map(os.path.isdir, given)) > 1
    files: dict[str, File] = {}
    for pattern in given:
        if pattern == "-":
            files[pattern] = File(None, STANDARD_INPUT, chosen_format(options))
            continue
        for path, root in _expand(os.path.expanduser(pattern), options):
            above = Path(os.path.abspath(root)).parts[1:]
            kept = dated_folders(above) or (several_folders and os.path.isdir(pattern))
            folders = (*above[len(above) - kept :], *path.relative_to(root).parts[:-1])
            name = str(path).encode(errors="backslashreplace").decode()
            file = File(path.absolute(), name, _format(path, options), folders)
            files.setdefault(os.path.abspath(path), file)
    if not (options.no_id or options.lines):
        _check_ids([file for file in files.values() if file.format == "txt"])
    return list(files.values())


def chosen_format(options: ReadOptions) -> str | None:
    if options.input_format is None:
        return "txt" if options.lines else None
    if options.input_format.lower() not in FORMATS:
        raise ArgumentError(
            f"no input format {options.input_format!r}", "Choose csv, tsv, jsonl, json, parquet, xlsx or txt."
        )
    return FORMATS[options.input_format.lower()]


def _format(path: Path, options: ReadOptions) -> str | None:
    by_suffix = FORMATS.get(_uncompressed(path).suffix.lower()[1:])
    return chosen_format(options) if options.input_format else by_suffix or chosen_format(options)


def _uncompressed(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in DECOMPRESSORS else path


def _expand(pattern: str, options: ReadOptions) -> list[tuple[Path, Path]]:
    """Each file, with the folder that it counts as relative to."""
    path = Path(pattern)
    if os.path.isdir(pattern):
        root, matches = path, [path]
    elif os.path.exists(pattern):
        return [(path, path.parent)]
    elif glob.has_magic(pattern):
        root = Path(*takewhile(lambda name: not glob.has_magic(name), path.parts))
        matches = sorted(map(Path, glob.glob(pattern, recursive=True)))
        if not matches:
            raise InputError(f"{pattern}: no file matches this pattern")
    else:
        raise InputError(f"{pattern}: no such file or folder")
    found = [file for match in matches for file in (_walk(match, options) if match.is_dir() else [match])]
    if not found:
        raise InputError(
            f"{pattern}: holds no file to read",
            "A folder is searched for .txt, .csv, .tsv, .jsonl, .json, .parquet and .xlsx files. "
            "For other suffixes, pass --input-format.",
        )
    return [(file, root) for file in found]


def _walk(folder: Path, options: ReadOptions) -> Iterator[Path]:
    try:
        entries = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from error
    for entry in entries:
        # Hidden files, Excel's lock files, and what macOS adds to a zip.
        if entry.name.startswith((".", "~$", "__MACOSX")):
            continue
        if entry.is_dir():
            yield from _walk(entry, options)
        elif options.input_format or _uncompressed(entry).suffix.lower()[1:] in FORMATS:
            yield entry


def _check_ids(files: list[File]) -> None:
    seen: dict[str, File] = {}
    for file in files:
        if (other := seen.setdefault(file.id, file)) is not file:
            raise InputError(
                f"{other.name} and {file.name} would both have the id {file.id!r}",
                "Pass the folder that holds both, or use --no-id.",
            )
