"""Compiles a function with numba, and keeps the machine code for later runs where that is possible."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

from vecstore import code_cache

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """The result lets other threads run meanwhile."""
    # The setting is read here and not again, so the application's own numba code keeps its folder.
    config: Any = numba.config
    usual, config.CACHE_DIR = config.CACHE_DIR, str(code_cache.FOLDER)
    try:
        result: Function = numba.njit(function, nogil=True, cache=code_cache.IS_WRITABLE)
    finally:
        config.CACHE_DIR = usual
    return result
