"""The processes of the server that runs on a data folder."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil


@contextmanager
def open_folder(folder: Path) -> Iterator[int]:
    handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield handle
    finally:
        os.close(handle)


def claim(handle: int) -> bool:
    """Lock an open data folder, unless a server lives on it.

    Every process of a server inherits the lock. Unlike a pid file, it is not fooled by a zombie, a
    reused pid or a server in another container.
    """
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def cluster_name(data: Path) -> str:
    """Shown in each process's title. It follows the folder itself, whatever its path is now."""
    folder = data.stat()
    return f"vecstore-{folder.st_dev}-{folder.st_ino}"


def find_postmaster(data: Path) -> psutil.Process | None:
    with suppress(FileNotFoundError, ValueError, psutil.Error):
        process = psutil.Process(int((data / "postmaster.pid").read_bytes().partition(b"\n")[0]))
        if f"--cluster_name={cluster_name(data)}" in process.cmdline():
            return process
    return None


def kill_orphans(data: Path) -> None:
    """End the backends of a killed postmaster. A busy one would go on until its query ends."""
    title, owner = f"postgres: {cluster_name(data)}: ", data.stat().st_uid
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            is_backend = process.uids().real == owner and " ".join(process.cmdline()).startswith(title)
            if is_backend and find_postmaster(data) is None:
                process.kill()
