"""Paths, globs and folders as a list of files, each with its format."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path

from vecstore.errors import ArgumentError, InputError
from vecstore.read.columns import is_header, path_roles
from vecstore.read.options import ReadOptions
from vecstore.read.path_dates import dated_folders
from vecstore.read.path_patterns import match_path
from vecstore.read.streams import DECOMPRESSORS, STANDARD_INPUT, opened, text_encoding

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
_UNREADABLE = dict.fromkeys(["zip", "tar", "tgz", "7z", "rar"], "Unpack it, and pass the folder.")
_UNREADABLE |= dict.fromkeys(["pdf", "doc", "docx", "odt", "rtf", "epub"], "Save its text as .txt.")
_HEADER_BYTES = 4_096


class UnmatchedPath(InputError):
    CAUSE = "the path does not end like --path-pattern"
    HINT = "A name in braces or a * stays within one folder or file name."


@dataclass(frozen=True)
class File:
    path: Path | None  # None is standard input
    name: str
    format: str | None  # None leaves it to the first character
    folders: tuple[str, ...] = ()  # those that may date or label a text file, and that begin its id

    @property
    def stem(self) -> str:
        return os.path.splitext(_uncompressed(os.path.basename(self.name)))[0]

    @property
    def id(self) -> str:
        return "/".join((*self.folders, _uncompressed(os.path.basename(self.name))))


def find_files(paths: Paths, options: ReadOptions) -> list[File]:
    """Each file once, in a fixed order."""
    given = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    several_folders = sum(map(os.path.isdir, given)) > 1
    files: dict[str, File] = {}
    for pattern in given:
        if pattern == "-":
            files[pattern] = File(None, STANDARD_INPUT, chosen_format(options))
            continue
        root, matches = _expand(os.path.expanduser(pattern), options)
        above = Path(os.path.abspath(root)).parts[1:]
        kept = dated_folders(above) or (several_folders and os.path.isdir(pattern))
        for path in matches:
            folders = (*above[len(above) - kept :], *path.parts[len(root.parts) : -1])
            name = str(path).encode(errors="backslashreplace").decode()
            file = File(path.absolute(), name, _format(path, options), folders)
            files.setdefault(os.path.abspath(path), file)
    found = _with_tables(list(files.values()), options)
    if not (options.no_id or options.lines or "id" in path_roles(options)):
        _check_ids([file for file in found if file.format == "txt"])
    return found


def require_use(files: Sequence[File], options: ReadOptions) -> None:
    """Refuse an option that none of the files can obey."""
    if not files:
        return
    # A file that leaves its format to its first character is JSON or CSV, and those obey the same options.
    kinds = {file.format or "csv" for file in files}
    options.require_use(kinds, files[0].name if len(files) == 1 else "any of these files")
    if kinds == {"txt"} and (option := _table_option(options)):
        raise ArgumentError(
            f"--{option} names a column, and {files[0].name} is read as plain text",
            f"Leave out --{option}, or leave out --lines and --input-format to read a table.",
        )
    if options.path_pattern and not all(file.path for file in files):
        raise ArgumentError("--path-pattern is for files, and standard input has no path", "Pass a file.")
    if "id" in path_roles(options) and (options.lines or kinds != {"txt"}):
        raise ArgumentError(
            "--path-pattern would give every document of a file the same id",
            "Write * in its place, or another name to keep it as a field.",
        )


def path_values(file: File, options: ReadOptions) -> dict[str, str]:
    """What --path-pattern takes from a file's path, by role."""
    if not (options.path_pattern and file.path):
        return {}
    if (values := match_path(options.path_pattern, Path(os.path.abspath(file.path)).as_posix())) is None:
        raise UnmatchedPath(
            f"{file.name}: {UnmatchedPath.CAUSE} {options.path_pattern!r}", UnmatchedPath.HINT
        )
    return {role: values[name] for role, name in path_roles(options).items()}


def chosen_format(options: ReadOptions) -> str | None:
    if options.input_format is None:
        implied = {"txt": options.lines, "json": options.records, "csv": options.separator or options.quote}
        return next((name for name, asked in implied.items() if asked), None)
    if options.input_format.lower() not in FORMATS:
        raise ArgumentError(
            f"no input format {options.input_format!r}", "Choose csv, tsv, jsonl, json, parquet, xlsx or txt."
        )
    return FORMATS[options.input_format.lower()]


def _format(path: Path, options: ReadOptions) -> str | None:
    suffix = _suffix(path.name)
    if suffix in _UNREADABLE and not options.input_format:
        raise InputError(f"{path}: .{suffix} files cannot be read", _UNREADABLE[suffix])
    return chosen_format(options) if options.input_format else FORMATS.get(suffix) or chosen_format(options)


def _with_tables(files: list[File], options: ReadOptions) -> list[File]:
    """Tables are often saved as .txt. Such a file is one if the options need a table, or it has a header."""
    if options.input_format or options.lines:
        return files
    needed = _table_option(options) or chosen_format(options)
    all_are = needed and all(file.format == "txt" for file in files)
    return [
        replace(file, format=chosen_format(options))
        if file.format == "txt" and (all_are or _starts_with_header(file, options))
        else file
        for file in files
    ]


def _table_option(options: ReadOptions) -> str | None:
    """An option that names a column of the file itself."""
    roles = [role for role in ("text", "date", "id") if options.given(role)]
    return next((role for role in roles if role not in path_roles(options)), None)


def _starts_with_header(file: File, options: ReadOptions) -> bool:
    if not (file.path and file.path.is_file()):
        return False
    with opened(file.path, file.name) as stream:
        top = stream.read(_HEADER_BYTES).decode(text_encoding(options.encoding or "utf-8-sig"), "ignore")
    first_line = re.split("[\r\n]", top.lstrip("\ufeff\r\n"), maxsplit=1)[0].replace('"', "")
    # In prose, a space follows each comma.
    names = (
        first_line.split(options.separator) if options.separator else re.split(r"[\t|]|[,;](?! )", first_line)
    )
    return len(names) > 1 and is_header(names, options)


def _uncompressed(name: str) -> str:
    stem, suffix = os.path.splitext(name)
    return stem if suffix.lower() in DECOMPRESSORS else name


def _suffix(name: str) -> str:
    return os.path.splitext(_uncompressed(name))[1].lower()[1:]


def _expand(pattern: str, options: ReadOptions) -> tuple[Path, list[Path]]:
    """The folder that the files count as relative to, and the files."""
    path = Path(pattern)
    if os.path.isdir(pattern):
        root, matches = path, [path]
    elif os.path.exists(pattern):
        return path.parent, [path]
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
    return root, found


def _walk(folder: Path, options: ReadOptions) -> Iterator[Path]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from error
    for entry in entries:
        # Hidden files, Excel's lock files, and what macOS adds to a zip.
        if entry.name.startswith((".", "~$", "__MACOSX")):
            continue
        if entry.is_dir():
            yield from _walk(folder / entry.name, options)
        elif options.input_format or _suffix(entry.name) in FORMATS:
            yield folder / entry.name


def _check_ids(files: list[File]) -> None:
    seen: dict[str, File] = {}
    for file in files:
        if (other := seen.setdefault(file.id, file)) is not file:
            raise InputError(
                f"{other.name} and {file.name} would both have the id {file.id!r}",
                "Pass the folder that holds both, or use --no-id.",
            )
