"""Deletes a corpus."""

from vecstore.jobs.corpora import drop

__all__ = ["drop"]
