"""Where the embedded server keeps its files, and the URL that reaches it."""

import hashlib
import os
import re
import stat
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from platformdirs import user_data_path

from vecstore.errors import AccessError, UnsupportedError

SUPERUSER = "postgres"
DATABASE = "vecstore"
SOCKET_PORT = 5432

# Short enough for a socket's address, and free of anything that libpq splits on or a URL must escape.
_PLAIN_PATH = re.compile(r"[A-Za-z0-9_./-]{1,85}")


def require_unix(
    problem: str = "the embedded server does not run on Windows",
    hint: str = "Set VECSTORE_URL to a Postgres with pgvector, or work inside WSL.",
) -> None:
    if not hasattr(os, "geteuid"):
        raise UnsupportedError(problem, hint)


def make_private_folder(folder: Path) -> None:
    """Create a folder that only this user can enter, or check that the existing one is such."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        found = folder.lstat()
    except OSError as error:
        raise AccessError(
            f"cannot create {folder}: {error.strerror}", "Set VECSTORE_HOME to a folder that you can write."
        ) from error
    if found.st_uid != os.geteuid() or not stat.S_ISDIR(found.st_mode):
        raise AccessError(
            f"{folder} is not a folder of this user", "Run as its owner, or set VECSTORE_HOME elsewhere."
        )
    if found.st_mode & 0o007:
        raise AccessError(f"{folder} is open to other users", "Close it with `chmod 700`.")


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def from_environment(cls) -> "Home":
        require_unix()
        return cls(Path(os.environ.get("VECSTORE_HOME") or user_data_path("vecstore")).expanduser().resolve())

    @property
    def private(self) -> Path:
        """Holds everything else. Its mode is what keeps other users from the socket."""
        return self.path / "server"

    @property
    def data(self) -> Path:
        return self.private / "data"

    @property
    def log(self) -> Path:
        return self.private / "postgres.log"

    @property
    def shortcut(self) -> Path:
        """A short name for the data folder. Not under TMPDIR, which may be long and differs by shell."""
        digest = hashlib.sha256(os.fsencode(self.data)).hexdigest()[:16]
        return Path(f"/tmp/vecstore-{os.geteuid()}") / digest

    def url(self, database: str = DATABASE, user: str = SUPERUSER) -> str:
        return f"postgresql://{user}@/{database}?host={self._socket_folder()}&port={SOCKET_PORT}"

    def _socket_folder(self) -> Path:
        make_private_folder(self.private)
        if _PLAIN_PATH.fullmatch(str(self.data)):
            return self.data
        make_private_folder(self.shortcut.parent)
        with suppress(FileExistsError):
            self.shortcut.symlink_to(self.data)
        return self.shortcut
