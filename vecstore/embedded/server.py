"""Starting and stopping the embedded server."""

import os
import shutil
import signal
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import mkdtemp

import psutil
from filelock import FileLock
from psycopg import pq

from vecstore.db.disk import RESERVE_BYTES, require_free
from vecstore.embedded.home import SOCKET_PORT, SUPERUSER, Home, make_private_folder
from vecstore.embedded.processes import claim, cluster_name, find_postmaster, kill_orphans, open_folder
from vecstore.embedded.programs import run_program, server_account
from vecstore.embedded.settings import WAL_SEGMENT_MB, configuration_files
from vecstore.errors import DatabaseError, TransientError

# Recovery after a crash may replay gigabytes of log.
PATIENCE_SECONDS = 600
_RECOVERY_BYTES = 3 * WAL_SEGMENT_MB * 2**20
_DISK_HINT = "The embedded server cannot start. Free some space, but delete nothing inside that folder."


class Server:
    """The Postgres of one home. Whoever changes its state holds `lock`, which is reentrant."""

    def __init__(self, home: Home) -> None:
        make_private_folder(home.private)
        self.home = home
        self.lock = FileLock(home.private / "lock", mode=0o600)

    def start(self, port: int | None = None) -> None:
        """Return once the server accepts connections. `port` applies only if it has to be started."""
        with self.lock:
            # Asking for the URL also puts back the shortcut that it may go through.
            url = self.home.url("postgres")
            if not self.home.data.exists():
                self._initialize()
            with open_folder(self.home.data) as handle:
                for _ in self._until_vacant(handle):
                    if pq.PGconn.ping(url.encode()) == pq.Ping.OK:
                        return
                self._launch(handle, port)

    def stop(self, *, checkpoint: bool = True) -> None:
        """Return once every process has ended. Without a checkpoint, the next start has to recover."""
        with self.lock:
            if self.home.data.exists():
                with open_folder(self.home.data) as handle:
                    for postmaster in self._until_vacant(handle):
                        with suppress(psutil.NoSuchProcess):
                            if postmaster:
                                postmaster.send_signal(signal.SIGINT if checkpoint else signal.SIGQUIT)
            with suppress(FileNotFoundError, PermissionError):
                self.home.shortcut.unlink()

    def _until_vacant(self, handle: int) -> Iterator[psutil.Process | None]:
        """Yield the postmaster, again and again, while any process of a server is left."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not claim(handle):
            postmaster = find_postmaster(self.home.data)
            if postmaster is None:
                kill_orphans(self.home.data)
            yield postmaster
            if time.monotonic() > deadline:
                raise TransientError("the embedded server does not respond", f"See {self.home.log}.")
            time.sleep(0.02)

    def _initialize(self) -> None:
        # Built aside and then renamed, so that an interrupted first start leaves no half of a cluster.
        for abandoned in self.home.private.glob("initdb-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        staging = Path(mkdtemp(prefix="initdb-", dir=self.home.private))
        os.chown(staging, *server_account())
        options = [
            f"--username={SUPERUSER}",
            "--encoding=UTF8",
            "--locale=C",
            f"--wal-segsize={WAL_SEGMENT_MB}",
        ]
        with open_folder(staging) as handle:
            self._run("initdb", [*options, "--auth=reject"], staging, handle)
        staging.rename(self.home.data)

    def _launch(self, handle: int, port: int | None) -> None:
        data = self.home.data
        # No server lives here, so these are stale, even if their pid is now a zombie's or a stranger's.
        for stale in [data / "postmaster.pid", *data.glob(".s.PGSQL.*")]:
            stale.unlink(missing_ok=True)
        self._adjust_ballast()
        require_free(data, 2**20, _DISK_HINT)
        self._configure()
        if port not in (None, SOCKET_PORT):
            # Postgres names its socket after the port; this keeps the home's URL the same.
            (data / f".s.PGSQL.{SOCKET_PORT}").symlink_to(f".s.PGSQL.{port}")
        if self.home.log.exists():
            self.home.log.replace(self.home.log.with_suffix(".log.old"))
        address = "127.0.0.1" if port else ""
        options = f"--cluster_name={cluster_name(data)} --listen_addresses={address} -p {port or SOCKET_PORT}"
        self._run(
            "pg_ctl", ["start", "--silent", f"--timeout={PATIENCE_SECONDS}", "-o", options], data, handle
        )

    def _adjust_ballast(self) -> None:
        """Hold space back while there is plenty, so that the server can recover once the disk is full."""
        ballast, free = self.home.private / "ballast", shutil.disk_usage(self.home.data).free
        if free < _RECOVERY_BYTES:
            ballast.unlink(missing_ok=True)
        elif free > RESERVE_BYTES + _RECOVERY_BYTES and hasattr(os, "posix_fallocate"):
            with suppress(OSError), ballast.open("ab") as file:
                os.posix_fallocate(file.fileno(), 0, _RECOVERY_BYTES)

    def _configure(self) -> None:
        data, (user, group) = self.home.data, server_account()
        if data.stat().st_uid != user:
            # A home that was copied, or came from a machine where the account has another id.
            for path in [*data.rglob("*"), data]:
                os.lchown(path, user, group)
        for name, text in configuration_files(data).items():
            # Created afresh, so that root never writes through a link left by the server's account.
            (data / name).unlink(missing_ok=True)
            with (data / name).open("x") as file:
                os.fchown(file.fileno(), user, group)
                file.write(text)

    def _run(self, program: str, arguments: list[str], data: Path, handle: int) -> None:
        with self.home.log.open("ab") as log:
            start = log.tell()
            if run_program(program, arguments, data, handle, log):
                return
        require_free(data, _RECOVERY_BYTES, _DISK_HINT)
        lines = self.home.log.read_bytes()[start:].decode(errors="replace").strip().splitlines()
        raise DatabaseError(
            "\n".join(["the embedded server did not start:", *lines[-8:]]), f"See {self.home.log}."
        )
