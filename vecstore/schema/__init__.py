"""Installs and upgrades the schema, and grants access to it."""
