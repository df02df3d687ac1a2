"""Stops a job before it fills a disk. A Postgres whose disk is full stops, and cannot start again."""

import io
import os
import shutil
import tempfile
from typing import Any

from vecstore.db.database import Connection
from vecstore.errors import DiskError

# Enough for the batches under way, their write-ahead log, and then a retraction or a recovery.
RESERVE_BYTES = 512 * 2**20


def require_room(connection: Connection, needed_bytes: int = 0) -> None:
    """Only the embedded server's disk can be seen from here: its socket lies in its data folder."""
    folder = connection.info.host
    if os.path.isabs(folder) and os.path.exists(os.path.join(folder, "PG_VERSION")):
        require_free(folder, RESERVE_BYTES + needed_bytes, "Free some space, then try again.")


def require_free(folder: str | os.PathLike[str], needed_bytes: int, hint: str) -> None:
    free = shutil.disk_usage(folder).free
    if free < needed_bytes:
        raise DiskError(
            f"the disk of {os.path.realpath(folder)} is nearly full: "
            f"{free // 2**20:,} MB are free, and {needed_bytes // 2**20:,} MB are needed",
            hint,
        )


def spool_file() -> io.BufferedRandom:
    """A temporary file that refuses to fill its disk, which may be the server's too."""
    return _Spool(tempfile.TemporaryFile(prefix="vecstore-", buffering=0))


class _Spool(io.BufferedRandom):
    def write(self, data: Any) -> int:
        folder = tempfile.gettempdir()
        # A small /tmp in memory must still serve small jobs.
        reserve = min(RESERVE_BYTES, shutil.disk_usage(folder).total // 10)
        hint = "Free some space, or set TMPDIR to a folder on a larger disk. Then run the job again."
        require_free(folder, reserve + memoryview(data).nbytes, hint)
        return super().write(data)
