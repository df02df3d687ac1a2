"""Reaching Postgres: connections, transactions, retry and cancellation."""
