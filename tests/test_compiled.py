"""Where machine code is kept. Each test runs a copy of the package, which it may spoil."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import vecstore

CODE = """
import numpy
from vecstore.text.tokens import _count
print(_count(numpy.zeros(3, 'i4'), 1), 'cached' if _count.stats.cache_hits else 'compiled')
"""


@pytest.fixture
def package(tmp_path):
    without_caches = shutil.ignore_patterns("__pycache__")
    return shutil.copytree(Path(vecstore.__file__).parent, tmp_path / "vecstore", ignore=without_caches)


def run(package, home):
    environment = {name: value for name, value in os.environ.items() if not name.endswith(("_DIR", "_HOME"))}
    command = [sys.executable, "-c", CODE]
    return subprocess.check_output(
        command, cwd=package.parent, env=environment | {"HOME": str(home)}, text=True
    )


def test_it_runs_where_nothing_can_be_written(package):
    # A file in a folder's place stops root too.
    for folder in [package, *package.glob("*/")]:
        (folder / "__pycache__").touch()
    assert run(package, home=package / "simd.py") == "[3] compiled\n"


def test_a_change_to_simd_alone_runs_no_stale_code(package, tmp_path):
    assert [run(package, tmp_path), run(package, tmp_path)] == ["[3] compiled\n", "[3] cached\n"]
    with (package / "simd.py").open("a") as file:
        file.write("# Changed.\n")
    assert run(package, tmp_path) == "[3] compiled\n"
