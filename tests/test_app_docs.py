"""The code in docs/applications.md and docs/python.md."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import NullPool
from test_app_support import engine_of, stored

import vecstore

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page):
    return re.findall(r"^```python\n(.*?)^```", (DOCS / page).read_text(), re.MULTILINE | re.DOTALL)


@pytest.fixture
def project(tmp_path):
    """Each block begins with the name of its file."""
    for block in blocks("applications.md"):
        path = tmp_path / block.splitlines()[0].removeprefix("# ")
        path.parent.mkdir(exist_ok=True)
        path.write_text(block)
    return tmp_path


def test_the_applications_own_tests_pass(project):
    pytest_command = [sys.executable, "-m", "pytest", "-q", "-p", "vecstore.testing"]
    done = subprocess.run(pytest_command, cwd=project, capture_output=True, text=True)
    assert done.returncode == 0 and "2 passed" in done.stdout, done.stdout + done.stderr


def test_the_applications_revision_installs_the_schema(project, vecstore_server, new_database):
    url = vecstore_server.admin_url(new_database(empty=True))
    (project / "env.py").write_text(
        "from alembic import context\n"
        "context.configure(context.config.attributes['connection'])\n"
        "context.run_migrations()\n"
    )
    with engine_of(url, poolclass=NullPool).begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(project))
        command.upgrade(config, "head")
    assert stored(url, "TABLE alembic_version") == ["add_vecstore"]
    vecstore.connect(url).close()


def test_the_pattern_for_writing_by_hand_indexes_a_deleted_id_again(url):
    save, delete = re.findall(
        r"`(corpus\.(?:ingest|retract)\(.*?\))`", (DOCS / "applications.md").read_text()
    )
    with vecstore.connect(url) as store:
        names = {"corpus": store.corpus("c"), "document": {"id": 1, "date": "2005", "text": "a storm"}}
        for call, id, expected in [(save, 1, ["1"]), (delete, 2, ["1"]), (delete, 1, []), (save, 1, ["1"])]:
            eval(call, names | {"id": id})
            assert stored(url) == expected


def test_the_plain_api_page_runs(url, monkeypatch):
    monkeypatch.setenv("VECSTORE_URL", url)
    exec("\n".join(blocks("python.md")), {})
    assert stored(url) == ["a1"]
