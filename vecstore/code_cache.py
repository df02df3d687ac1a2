"""Where machine code is kept between runs."""

import os
from contextlib import suppress
from pathlib import Path

import platformdirs
import xxhash

# numba notices a change to a function's own file, but not to simd.py, which it is built from.
_SIMD = Path(__file__).with_name("simd.py")
FOLDER = Path(
    os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir("vecstore"),
    f"compiled-{xxhash.xxh3_64_hexdigest(_SIMD.read_bytes())}",
)
with suppress(OSError):
    FOLDER.mkdir(parents=True, exist_ok=True)
IS_WRITABLE = os.access(FOLDER, os.W_OK)
# Exists once this installation's code has been compiled ahead of its use.
WARM_MARK = (
    FOLDER / f"warm-{xxhash.xxh3_64_hexdigest(f'{_SIMD}{_SIMD.stat().st_mtime}'.encode(errors='replace'))}"
)
