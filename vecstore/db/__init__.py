"""Reaching Postgres: connections, the embedded server, upgrades and grants."""
