"""Full disks. `disk` is a small file system in memory, which only root can mount."""

import os
import shutil
import subprocess
import tempfile

import pytest
from command_line import documents

import vecstore
from vecstore import DiskError, VecstoreError
from vecstore.embedded import settings
from vecstore.embedded.home import Home
from vecstore.embedded.server import Server


@pytest.fixture
def disk(tmp_path):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1000m", "none", tmp_path]).returncode:
        pytest.skip("cannot mount a file system")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


@pytest.fixture
def home(disk, monkeypatch):
    home = Home(disk / "home")
    monkeypatch.setenv("VECSTORE_HOME", str(home.path))
    monkeypatch.setattr(settings, "SHARED_MEMORY", disk)
    yield home
    Server(home).stop(checkpoint=False)


def fill(disk, leaving=0):
    with (disk / "filler").open("ab") as file:
        os.posix_fallocate(file.fileno(), file.tell(), shutil.disk_usage(disk).free - leaving)


def test_jobs_stop_before_the_disk_is_full_and_reads_go_on_even_after(disk, home):
    with vecstore.connect() as store:
        assert store.sql("SHOW max_wal_size") == [("128MB",)]
        assert store.sql("SHOW dynamic_shared_memory_type") == [("sysv",)]
        news = store.corpus("news")
        news.ingest(documents(8), seeds="hashed", dim=8, stop_words="none")
        fill(disk, leaving=100 * 2**20)
        for job in (lambda: news.ingest(documents(16)), news.rebuild):
            with pytest.raises(DiskError, match=f"{home.data} is nearly full"):
                job()
        assert news.retract(["d0"]).retracted == 1
        neighbours = news.most_similar("storm")

        fill(disk)
        with pytest.raises(VecstoreError):
            store.sql("SELECT pg_logical_emit_message(true, 'log', repeat('x', 80000000))")
        assert "PANIC" in home.log.read_text()
        assert neighbours and news.most_similar("storm") == neighbours

        # This time there is no ballast left to drop.
        Server(home).stop(checkpoint=False)
        fill(disk)
        with pytest.raises(DiskError, match=str(home.data)):
            news.most_similar("storm")
        (disk / "filler").unlink()
        assert neighbours and news.most_similar("storm") == neighbours


def test_a_job_leaves_room_in_the_temporary_folder_and_names_it(disk, vecstore_store, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(disk))
    query = "SELECT n AS id, '1990' AS date, repeat('storm ', 100000) AS text FROM generate_series(1, 40) n"
    fill(disk, leaving=110 * 2**20)
    with pytest.raises(DiskError, match=f"{disk} is nearly full.*\n.*TMPDIR"):
        vecstore_store.corpus("news").ingest(query=query)
