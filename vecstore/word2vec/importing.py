"""Makes a corpus from one file of vectors per epoch."""

import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from vecstore.api.corpus import Corpus
from vecstore.api.rows import Rows
from vecstore.errors import ArgumentError, InputError
from vecstore.read.space import Space
from vecstore.read.vector_files import read_vectors
from vecstore.settings import Request, Settings
from vecstore.word2vec.align import Aligner, check_alignment
from vecstore.word2vec.file_epochs import file_epochs, named_file
from vecstore.word2vec.storing import Epoch, SpaceWriter, new_corpus

log = logging.getLogger("vecstore")

File = str | os.PathLike[str]


def import_vectors(
    corpus: Corpus,
    files: File | Iterable[File] | Mapping[str, File],
    *,
    align: str | None = None,
    root: str | None = None,
    epoch: str | None = None,
    tokenizer: str = "words",
    encoding: str | None = None,
) -> Rows[tuple[str, int]]:
    """Make `corpus` from paths, or from a mapping of epochs to paths. Returns each epoch's size.

    Each keyword is the flag of `vecstore import` of the same name.
    """
    if align is not None:
        check_alignment(align)
    elif root is not None:
        raise ArgumentError("a root serves only to align", "Pass --align too.")
    Request({"epoch": epoch, "tokenizer": tokenizer})
    unit, paths = file_epochs(_named(files), epoch)
    first = _root(list(paths), root)
    # A file does not tell the window that it was trained with.
    settings = Settings("word2vec", unit, tokenizer=tokenizer, seeds="none", window=None, frozen=True)  # type: ignore[arg-type]
    # Another program found these words, and version 1 leaves `boeing_747` or `l'état` whole.
    settings = replace(settings, tokenizer_version=1)

    with new_corpus(corpus, settings, "import", " ".join(map(str, paths.values()))) as writer:
        space = _read(writer, paths[first], encoding)
        dim, aligner = space.dim, Aligner(space, first.name, align) if align else None
        writer.add(first, space)
        for each, path in paths.items():
            if each == first:
                continue
            space = _read(writer, path, encoding)
            if space.dim != dim:
                raise InputError(f"{path} has {space.dim} dimensions, and {paths[first]} has {dim}")
            if aligner and (obstacle := aligner.obstacle(space.terms)):
                raise InputError(f"{path} cannot be aligned: {obstacle}")
            writer.add(each, aligner.aligned(space) if aligner else space)
        if len(paths) > 1 and not aligner:
            log.info("The vectors are stored as given. Models that were trained apart need --align.")
        return writer.finish()


def _named(files: File | Iterable[File] | Mapping[str, File]) -> list[tuple[str | None, Path]]:
    named: list[tuple[str | None, Path]]
    if isinstance(files, Mapping):
        named = [(str(name), Path(path)) for name, path in files.items()]
    else:
        named = [named_file(each) for each in ([files] if isinstance(files, str | os.PathLike) else files)]
    if not named:
        raise ArgumentError("there are no files to import", "Pass one for each epoch.")
    for _, path in named:
        if not path.exists():
            raise InputError(f"{path}: there is no such file")
    return named


def _root(epochs: list[Epoch], name: str | None) -> Epoch:
    by_name = {epoch.name: epoch for epoch in epochs}
    if name is not None and str(name) not in by_name:
        raise ArgumentError(f"the root cannot be {name}: the epochs are {', '.join(by_name)}")
    return epochs[-1] if name is None else by_name[str(name)]


def _read(writer: SpaceWriter, path: Path, encoding: str | None) -> Space:
    given = read_vectors(path, encoding)
    space = writer.normalised(given)
    if not space.terms:
        raise InputError(f"{path}: none of its entries is a word", "--tokenizer whitespace keeps symbols.")
    if dropped := len(given.terms) - len(space.terms):
        log.warning(
            "%s: left out %s entries that are punctuation or another spelling of a word. "
            "--tokenizer whitespace keeps every spelling.",
            *(path, f"{dropped:,}"),
        )
    return space
