"""Disks that really fill up. Each is a small file system in memory, which only root can mount."""

import os
import shutil
import subprocess
import tempfile

import pytest

import vecstore
from vecstore import DiskError, VecstoreError
from vecstore.db.disk import require_room, spool_file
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


def test_reads_go_on_after_a_full_disk_has_crashed_the_server(disk, home):
    with vecstore.connect() as store:
        assert store.sql("SHOW max_wal_size") == [("128MB",)]
        assert store.sql("SHOW dynamic_shared_memory_type") == [("sysv",)]
        store.sql("CREATE TABLE kept AS SELECT 1 AS one")
        fill(disk, leaving=100 * 2**20)
        with store.database.connection() as connection, pytest.raises(DiskError, match=str(home.data)):
            require_room(connection)
        fill(disk)
        with pytest.raises(VecstoreError):
            store.sql("SELECT pg_logical_emit_message(true, 'log', repeat('x', 80000000))")
        assert "PANIC" in home.log.read_text()
        assert store.sql("TABLE kept") == [(1,)]

        # This time there is no ballast left to drop.
        Server(home).stop(checkpoint=False)
        fill(disk)
        with pytest.raises(DiskError, match=str(home.data)):
            store.sql("TABLE kept")
        (disk / "filler").unlink()
        assert store.sql("TABLE kept") == [(1,)]


def test_a_spool_leaves_room_and_names_its_folder(disk, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(disk))
    fill(disk, leaving=110 * 2**20)
    with spool_file() as spool:
        spool.write(bytes(2**20))
        with pytest.raises(DiskError, match=f"{disk} is nearly full.*\n.*TMPDIR"):
            spool.write(bytes(20 * 2**20))
