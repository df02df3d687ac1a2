"""Words in files of vectors that are not plain UTF-8."""

import numpy as np
import pytest
from test_read_formats import save

from vecstore.errors import InputError, VecstoreWarning
from vecstore.read.vector_files import read_vectors

VECTOR = np.array([0.1, -0.7], np.float32)
FORMS = {"a.bin": VECTOR.tobytes(), "a.txt": b"0.1 -0.7"}


def vectors_file(folder, name, words):
    return save(
        folder / name, b"%d 2\n" % len(words) + b"".join(b"%b %b\n" % (w, FORMS[name]) for w in words)
    )


@pytest.mark.parametrize("name", FORMS)
def test_a_word_cut_within_a_character_is_left_out(tmp_path, name):
    path = vectors_file(tmp_path, name, [b"one", ("語" * 40).encode()[:98], b"two"])
    with pytest.warns(VecstoreWarning, match="left out 1 of its words"):
        assert read_vectors(path).terms == ["one", "two"]


@pytest.mark.parametrize("name", FORMS)
def test_an_encoding_applies_to_the_words_alone(tmp_path, name):
    path = vectors_file(tmp_path, name, ["café".encode("latin-1")])
    with pytest.raises(InputError, match=r"(?s)not UTF-8.*--encoding"):
        read_vectors(path)
    space = read_vectors(path, "latin-1")
    assert (space.terms, space.vectors.tolist()) == (["café"], [VECTOR.tolist()])
