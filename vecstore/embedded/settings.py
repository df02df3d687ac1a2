"""The embedded server's configuration files, rewritten at each start. ALTER SYSTEM overrides them."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

import psutil

# Where a container's limit shows, in versions 2 and 1 of cgroups.
MEMORY_LIMITS = [Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes")]
SHARED_MEMORY = Path("/dev/shm")
WAL_SEGMENT_MB = 64

ACCESS_RULES = """\
# Only the owner of the home can reach the socket.
local all all trust
host all all 127.0.0.1/32 scram-sha-256
"""


def server_settings(data: Path) -> dict[str, str]:
    memory = _memory_bytes() // 2**20
    buffers = min(memory // 4, 2048)
    wal = max(2 * WAL_SEGMENT_MB, min(shutil.disk_usage(data).free // 10 // 2**20, 8192))
    work = max(4, min(memory // 64, 128))
    return {
        # Relative to the data folder, so that a long path does not overflow the socket's address.
        "unix_socket_directories": ".",
        "unix_socket_permissions": "0700",
        "fsync": "on",
        "timezone": "UTC",
        "log_timezone": "UTC",
        "log_checkpoints": "off",
        # A failed statement may hold a password or a document.
        "log_min_error_statement": "panic",
        # For bulk ingest.
        "shared_buffers": f"{buffers}MB",
        "min_wal_size": f"{min(wal, 320)}MB",
        "max_wal_size": f"{wal}MB",
        "wal_buffers": f"{min(buffers // 8, 64)}MB",
        "wal_init_zero": "off",
        "checkpoint_timeout": "15min",
        "maintenance_work_mem": f"{work}MB",
        # For queries.
        "work_mem": f"{work}MB",
        # Parallel queries keep their tables in /dev/shm, of which Docker gives 64 MB.
        "dynamic_shared_memory_type": "sysv" if _is_small(SHARED_MEMORY) else "posix",
        # Queries that run side by side would only pay for starting more.
        "max_parallel_workers": str(os.cpu_count() or 1),
        "jit": "off",
        "random_page_cost": "1.1",
    }


def _memory_bytes() -> int:
    limits = [psutil.virtual_memory().total]
    for file in MEMORY_LIMITS:
        # Without a limit, the file is missing or says "max".
        with suppress(OSError, ValueError):
            limits.append(int(file.read_text()))
    return int(min(limits))


def _is_small(folder: Path) -> bool:
    return folder.is_dir() and shutil.disk_usage(folder).total < 2**30


def configuration_files(data: Path) -> dict[str, str]:
    settings = "".join(f"{name} = '{value}'\n" for name, value in server_settings(data).items())
    return {
        "postgresql.conf": f"# vecstore rewrites this file at each start: use ALTER SYSTEM.\n{settings}",
        "pg_hba.conf": ACCESS_RULES,
    }
