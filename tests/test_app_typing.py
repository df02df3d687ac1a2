"""What a type checker sees of an application's code."""

import inspect
import re
import subprocess
import sys
from pathlib import Path

import vecstore
from docs.forms import current_forms
from vecstore.api.analyses import FUNCTIONS
from vecstore.orm import functions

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
    news.nearest(np.ones(3, np.float32))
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
PACKAGE = Path(vecstore.__file__).parent


def test_the_generated_forms_are_current():
    for path, text in current_forms().items():
        assert path.read_text(encoding="utf-8") == text, "Run: python -m docs.generate"


def test_every_form_is_a_def_with_the_same_arguments():
    for name, function in FUNCTIONS.items():
        for owner in (vecstore.Corpus, vecstore.AsyncCorpus, functions):
            form = getattr(owner, name)
            assert f"def {name}(" in inspect.getsource(form)
            assert inspect.iscoroutinefunction(form) == (owner is vecstore.AsyncCorpus)
            assert [each for each in inspect.signature(form).parameters if each != "self"] == list(
                function.argument_types
            )


def test_the_front_ends_name_nothing_private_in_the_schema():
    folders = ("api", "aio", "orm", "cli", "charts", "explore")
    sources = [path for folder in folders for path in (PACKAGE / folder).glob("*.py")]
    assert [path for path in sources if re.search(r"vecstore\._", path.read_text(encoding="utf-8"))] == []


def test_an_application_gets_real_types(tmp_path):
    (tmp_path / "application.py").write_text(APPLICATION)
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", tmp_path / "application.py"]
    checked = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert checked.returncode == 0, checked.stdout + checked.stderr
