"""Scores a corpus against a gold file."""

from vecstore.evaluate.tasks import evaluate

__all__ = ["evaluate"]
