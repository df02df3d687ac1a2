"""Stores as each released format wrote them, with the answers that they gave."""
