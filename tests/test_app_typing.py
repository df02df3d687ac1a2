"""What a type checker sees of an application's code."""

import subprocess
import sys
from pathlib import Path

from vecstore.api.stubs import stubs

# An ignore that is not needed fails under --strict, so each one marks a mistake that is caught.
APPLICATION = """
from datetime import datetime
from typing import assert_type

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession
from sqlalchemy.orm import Session

import vecstore
from vecstore.orm import Document, Epoch, Term, TermVector, functions

def plain(session: Session) -> None:
    news = vecstore.connect(session).corpus("news")
    assert_type(news.most_similar("storm", topn=3)[0].term, str)
    assert_type(news.get_vector("storm"), NDArray[np.float32] | None)
    news.most_similar("storm", top=3)  # type: ignore[call-arg]

async def awaited(session: AsyncSession) -> None:
    news = vecstore.connect_async(session).corpus("news")
    assert_type((await news.drift("2001", "2002"))[0].low, float | None)
    assert_type((await news.ingest([], replace=True)).added, int)
    await news.most_similar("storm", topn="3")  # type: ignore[arg-type]
    await news.most_similiar("storm")  # type: ignore[attr-defined]
    vecstore.connect(session)  # type: ignore[arg-type]

def selected(session: Session) -> None:
    similar = functions.most_similar(Term.term, topn=3)
    statement = select(similar.c.similarity).join_from(Term, similar, similar.c.rank == 1)
    assert_type(session.scalars(statement).one(), float)
    assert_type(session.scalars(select(functions.similarity("a", "b"))).one(), float | None)
    assert_type(session.scalars(select(TermVector)).one().vector, NDArray[np.float32])
    assert_type(session.scalars(select(Document)).one().date, datetime | None)
    assert_type(session.scalars(select(Document)).one().epoch_row, Epoch)
    similar.c.drift  # type: ignore[attr-defined]
    functions.timeline()  # type: ignore[call-arg]
"""


def test_the_stubs_are_current():
    for path, text in stubs().items():
        assert path.read_text() == text, "Run `python -m vecstore.api.stubs`."


def test_an_application_gets_real_types(tmp_path):
    (tmp_path / "application.py").write_text(APPLICATION)
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", tmp_path / "application.py"]
    checked = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout + checked.stderr
