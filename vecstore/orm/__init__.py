"""For SQLAlchemy 2: `track`, read-only models over the views, and the SQL functions as selectables."""

from vecstore.orm import functions
from vecstore.orm.errors import translate_errors
from vecstore.orm.models import Corpus, Document, Epoch, Term, TermVector
from vecstore.orm.tracking import track
from vecstore.orm.vector import VectorType

__all__ = [
    "Corpus",
    "Document",
    "Epoch",
    "Term",
    "TermVector",
    "VectorType",
    "functions",
    "track",
    "translate_errors",
]
