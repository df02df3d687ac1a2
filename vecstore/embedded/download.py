"""A script that installs Postgres and pgvector from conda-forge: download.py PREFIX STALL_SECONDS."""

import asyncio
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import rattler

PACKAGES = ["postgresql 18.*", "pgvector >=0.8"]


async def install(prefix: Path, cache: Path) -> None:
    machine, gateway = rattler.VirtualPackage.detect(), rattler.Gateway(cache / "index")
    records = await rattler.solve(["conda-forge"], PACKAGES, gateway, virtual_packages=machine)
    await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)


async def install_unless_stalled(prefix: Path, cache: Path, stall_seconds: float) -> None:
    """rattler can only limit a request's whole time, which would fail a slow line that works."""
    installing = asyncio.create_task(install(prefix, cache))
    progress, deadline = None, 0.0
    while not installing.done():
        # Solving writes nothing, but takes processor time.
        if (now := (_size(cache) + _size(prefix), int(time.process_time()))) != progress:
            progress, deadline = now, time.monotonic() + stall_seconds
        elif time.monotonic() > deadline:
            raise TimeoutError(f"nothing arrived for {stall_seconds:g} seconds")
        await asyncio.wait([installing], timeout=1)
    installing.result()


def _size(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += os.lstat(os.path.join(parent, name)).st_size
    return total


if __name__ == "__main__":
    target = Path(sys.argv[1])
    # Files linked from the user's own package cache would keep that cache's modes.
    with TemporaryDirectory(dir=target.parent, ignore_cleanup_errors=True) as scratch:
        try:
            asyncio.run(install_unless_stalled(target, Path(scratch), float(sys.argv[2])))
        except Exception as error:
            # rattler's threads may panic as Python ends, and fill standard error.
            print(str(error).replace("\nCaused by: ", ": "), flush=True)
            sys.exit(1)
