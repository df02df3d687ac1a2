"""A script that installs Postgres and pgvector from conda-forge: download.py PREFIX."""

import asyncio
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import rattler

PACKAGES = ["postgresql 18.*", "pgvector >=0.8"]


async def install(prefix: Path) -> None:
    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], PACKAGES, virtual_packages=machine)
    # Files linked from the user's own package cache would keep that cache's modes.
    with TemporaryDirectory(dir=prefix.parent) as cache:
        await rattler.install(records, prefix, cache_dir=Path(cache), show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(Path(sys.argv[1])))
