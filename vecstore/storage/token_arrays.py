"""A document's tokens as text, with one character for each: its `codes`.

Postgres searches text far faster than an array, and UTF-8 gives the commonest terms one byte. A term of the
seeds' vocabulary has the same code in every document. Any other is listed in its document's `own_terms`, and
has the code FIRST_OWN_CODE plus its place in that list.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from vecstore.compiled import compiled
from vecstore.read import arrays
from vecstore.seeds.seed_set import SeedSet
from vecstore.text.tokens import GAP, Tokens

GAP_CODE = 1
FIRST_OWN_CODE = 0x20000
MOST_OWN_TERMS = 0x110000 - FIRST_OWN_CODE
# UTF-8 cannot hold these code points.
_SURROGATES = range(0xD800, 0xE000)


def vocabulary_codes(places: NDArray[np.int64]) -> NDArray[np.int64]:
    codes = places + GAP_CODE + 1
    return codes + (codes >= _SURROGATES.start) * len(_SURROGATES)


def encode(tokens: Tokens, places: NDArray[np.int64]) -> tuple[pa.Array, pa.Array]:
    """Each document's codes, and its own terms with spaces between them. See `SeedSet.places`."""
    code_of_term = np.where(places < 0, 0, vocabulary_codes(places)).astype(np.int32)
    if GAP in tokens.terms:
        code_of_term[tokens.terms.index(GAP)] = GAP_CODE
    utf8, ends, own, own_ends = _encode(tokens.ids, tokens.offsets, code_of_term)
    codes = pa.Array.from_buffers(pa.large_string(), len(ends) - 1, [None, *map(pa.py_buffer, (ends, utf8))])
    own_terms = pa.LargeListArray.from_arrays(
        arrays.from_numpy(own_ends, pa.int64()), arrays.take(arrays.from_strings(tokens.terms), own)
    )
    return codes, pc.binary_join(own_terms, arrays.from_strings([" "])[0])


def decode(codes: pa.Array, own_terms: pa.Array, seeds: SeedSet) -> Tokens:
    texts = codes.to_pylist()
    lengths = np.array(list(map(len, texts)), np.int64)
    points = np.frombuffer("".join(texts).encode("utf-32-le"), np.int32).astype(np.int64)
    own = [listed.split(" ") for listed in own_terms.to_pylist()]
    # Numbers each document's own terms after those of the documents before it.
    earlier = np.cumsum([0, *map(len, own[:-1])])
    used, ids = np.unique(
        points + (points >= FIRST_OWN_CODE) * np.repeat(earlier, lengths), return_inverse=True
    )
    shared, listed = used[used < FIRST_OWN_CODE], [term for terms in own for term in terms]
    places = np.searchsorted(vocabulary_codes(np.arange(len(seeds.vocabulary))), shared)
    terms = [
        GAP if code == GAP_CODE else seeds.vocabulary[place]
        for code, place in zip(shared.tolist(), places.tolist(), strict=True)
    ]
    terms += [listed[place] for place in (used[len(shared) :] - FIRST_OWN_CODE).tolist()]
    return Tokens(ids.astype(np.int32), np.concatenate([[0], lengths.cumsum()]), terms).renamed(terms)


@compiled
def _encode(
    ids: NDArray[np.int32], offsets: NDArray[np.int64], code_of_term: NDArray[np.int32]
) -> tuple[NDArray[np.uint8], NDArray[np.int64], NDArray[np.int32], NDArray[np.int64]]:
    """The codes in UTF-8 and the own terms, each with the documents' bounds. An own term's code is 0."""
    utf8, own = np.empty(4 * len(ids) + 4, np.uint8), np.empty(len(ids), np.int32)
    ends, own_ends = np.zeros(len(offsets), np.int64), np.zeros(len(offsets), np.int64)
    place_in_own = np.full(len(code_of_term), -1, np.int32)
    size = listed = 0
    for document in range(len(offsets) - 1):
        for term in ids[offsets[document] : offsets[document + 1]]:
            code = np.int64(code_of_term[term])
            if code == 0:
                if place_in_own[term] < own_ends[document]:
                    place_in_own[term], own[listed] = listed, term
                    listed += 1
                code = FIRST_OWN_CODE + place_in_own[term] - own_ends[document]
            # Without branches, which the mix of lengths would mispredict.
            trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
            aligned = code << (6 * (3 - trailing))
            utf8[size] = (0xF0E0C000 >> (8 * trailing)) & 0xFF | aligned >> 18
            utf8[size + 1] = 0x80 | aligned >> 12 & 0x3F
            utf8[size + 2] = 0x80 | aligned >> 6 & 0x3F
            utf8[size + 3] = 0x80 | aligned & 0x3F
            size += int(trailing) + 1
        ends[document + 1], own_ends[document + 1] = size, listed
    return utf8[:size], ends, own[:listed], own_ends
