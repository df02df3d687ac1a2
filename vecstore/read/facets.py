"""Facets are compared exactly, so two that differ only in letter case are worth a warning."""

import warnings

import pyarrow as pa

from vecstore.errors import VecstoreWarning

_MOST_WARNINGS = 5


class FacetSpellings:
    def __init__(self) -> None:
        self._first: dict[str, str] = {}
        self._reported: set[str] = set()

    def checked(self, table: pa.Table) -> pa.Table:
        for facet in table["facet"].unique().to_pylist():
            first = self._first.setdefault(facet.casefold(), facet)
            if first != facet and facet not in self._reported and len(self._reported) < _MOST_WARNINGS:
                self._reported.add(facet)
                message = f"the facets {first!r} and {facet!r} differ only in letter case, and are kept apart"
                warnings.warn(message, VecstoreWarning, stacklevel=2)
        return table
