"""Compiles a function with numba, and keeps the machine code for later runs where that is possible."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import numba
import platformdirs
import xxhash

from vecstore import simd

Function = TypeVar("Function", bound=Callable[..., Any])

# numba notices a change to a function's own file, but not to simd.py, which it is built from.
_CACHE = Path(
    os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("vecstore"),
    f"compiled-{xxhash.xxh3_64_hexdigest(Path(simd.__file__).read_bytes())}",
)
with suppress(OSError):
    _CACHE.mkdir(parents=True, exist_ok=True)


def compiled(function: Function) -> Function:
    """The result lets other threads run meanwhile."""
    # The setting is read here and not again, so the application's own numba code keeps its folder.
    config: Any = numba.config
    usual, config.CACHE_DIR = config.CACHE_DIR, str(_CACHE)
    try:
        result: Function = numba.njit(function, nogil=True, cache=os.access(_CACHE, os.W_OK))
    finally:
        config.CACHE_DIR = usual
    return result
