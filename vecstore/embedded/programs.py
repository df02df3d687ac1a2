"""Postgres's programs: where they are, and the account that runs them."""

import os
import pwd
import shutil
import subprocess
import sys
from pathlib import Path
from typing import IO, Any

from filelock import FileLock
from platformdirs import user_cache_path

from vecstore.errors import UnsupportedError

# Postgres refuses to run as root, and any daemon that runs as `nobody` could signal or trace it.
ACCOUNT = "vecstore-db"
STALL_SECONDS = 10


def _is_root() -> bool:
    return os.geteuid() == 0


def _cache() -> Path:
    """Shared by all of a user's homes. Root's lies where the server's account can read it."""
    folder = Path("/var/cache/vecstore") if _is_root() else user_cache_path("vecstore")
    if not folder.exists():
        folder.mkdir(parents=True, exist_ok=True)
        folder.chmod(0o755)
    return folder


def find_program(name: str) -> Path:
    """A program of VECSTORE_PG_BIN, else of our own installation, which is downloaded at first use."""
    chosen = os.environ.get("VECSTORE_PG_BIN")
    program = (Path(chosen).expanduser().absolute() if chosen else _install() / "bin") / name
    if not program.is_file():
        raise UnsupportedError(
            f"{program} does not exist", "Set VECSTORE_PG_BIN to the folder that holds initdb, or unset it."
        )
    return program


def _install() -> Path:
    prefix = _cache() / "postgresql-18"
    complete = prefix / ".complete"
    with FileLock(_cache() / "install.lock", mode=0o600):
        if not complete.exists():
            print(f"Downloading Postgres and pgvector from conda-forge into {prefix}", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            # A process of its own has its own event loop and umask.
            script = [sys.executable, "-P", str(Path(__file__).with_name("download.py"))]
            done = subprocess.run(
                [*script, str(prefix), str(STALL_SECONDS)], capture_output=True, text=True, umask=0o022
            )
            if done.returncode:
                cause = (done.stdout or done.stderr).strip().rpartition("\n")[2]
                # A TransientError would be retried for minutes.
                raise UnsupportedError(
                    f"cannot download Postgres: {cause}",
                    "Check the network and HTTPS_PROXY. Offline, set VECSTORE_PG_BIN to an installation "
                    "with pgvector, or set VECSTORE_URL.",
                )
            complete.touch()
    return prefix


def server_account() -> tuple[int, int]:
    """The server's user and group ids: the caller's, or for root a system account made at first use."""
    if not _is_root():
        return os.geteuid(), os.getegid()
    with FileLock(_cache() / "account.lock", mode=0o600):
        try:
            account = pwd.getpwnam(ACCOUNT)
        except KeyError:
            _create_account()
            account = pwd.getpwnam(ACCOUNT)
    return account.pw_uid, account.pw_gid


def _create_account() -> None:
    options = ["--system", "--user-group", "--home-dir", "/nonexistent", "--shell", "/bin/false"]
    try:
        subprocess.run(["/usr/sbin/useradd", *options, ACCOUNT], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError) as error:
        raise UnsupportedError(
            f"Postgres cannot run as root, and useradd could not create the account {ACCOUNT}",
            "Create that account, or run as an ordinary user.",
        ) from error


def run_program(name: str, arguments: list[str], data: Path, handle: int, log: IO[bytes]) -> bool:
    """Run a program on a data folder, as the server's account. It inherits `handle`, the open folder."""
    program = find_program(name)
    location = str(data)
    identity: dict[str, Any] = {}
    if _is_root():
        user, group = server_account()
        identity = {"user": user, "group": group, "extra_groups": []}
        # The account may not pass through the folders above the data, such as /root. The handle skips them.
        location = f"/proc/self/fd/{handle}"
    try:
        done = subprocess.run(
            [program, *arguments],
            env={"PGDATA": location, "PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC"},
            cwd="/",
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            pass_fds=[handle],
            start_new_session=True,
            **identity,
        )
    except PermissionError as error:
        raise UnsupportedError(
            f"the server's account may not run {program}", "Install Postgres where every user can read it."
        ) from error
    return done.returncode == 0
