"""Documents that were read well and still cannot be stored."""

import json

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from vecstore.read import arrays
from vecstore.read.rejects import BadRecord, Reject

CONFLICT_HINT = "--replace stores the new content. --no-id ignores the ids and keeps both documents."


def problems_at(documents: pa.Table, rows: NDArray[np.int64], cause: str, hint: str) -> list[BadRecord]:
    problems = []
    for document in documents.take(arrays.from_numpy(rows, pa.int64())).to_pylist():
        date = document["label"] or document["moment"].isoformat()
        record = {"id": document["id"], "date": date, "facet": document["facet"], "text": document["text"]}
        described = f'document "{document["id"]}": {cause}'
        problems.append(
            BadRecord(
                document["source"], document["line"], described, hint, json.dumps(record, ensure_ascii=False)
            )
        )
    return problems


def without(documents: pa.Table, rows: NDArray[np.int64], cause: str, hint: str, reject: Reject) -> pa.Table:
    """The other documents. These go to `reject`."""
    if not len(rows):
        return documents
    for problem in problems_at(documents, rows, cause, hint):
        reject(problem)
    return documents.take(arrays.from_numpy(np.delete(np.arange(len(documents)), rows), pa.int64()))
