"""The embedded server's configuration files, rewritten at each start. ALTER SYSTEM overrides them."""

import psutil

ACCESS_RULES = """\
# Only the owner of the home can reach the socket.
local all all trust
host all all 127.0.0.1/32 scram-sha-256
"""


def server_settings() -> dict[str, str]:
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
        "shared_buffers": f"{min(psutil.virtual_memory().total // 4 // 2**20, 2048)}MB",
        "min_wal_size": "320MB",
        "max_wal_size": "8GB",
        "wal_buffers": "64MB",
        "wal_init_zero": "off",
        "checkpoint_timeout": "15min",
        # For queries.
        "work_mem": "64MB",
        "jit": "off",
        "random_page_cost": "1.1",
    }


def configuration_files() -> dict[str, str]:
    settings = "".join(f"{name} = '{value}'\n" for name, value in server_settings().items())
    return {
        "postgresql.conf": f"# vecstore rewrites this file at each start: use ALTER SYSTEM.\n{settings}",
        "pg_hba.conf": ACCESS_RULES,
    }
