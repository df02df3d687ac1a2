"""The release number: the build reads it here, and an upgrade records it in the database."""

__version__ = "0.1.0"
