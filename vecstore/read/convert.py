"""Raw records to tables of checked documents."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vecstore.errors import ArgumentError
from vecstore.read import arrays
from vecstore.read.columns import FIELD
from vecstore.read.date_column import UNREADABLE, DateColumn, UnsettledOrder
from vecstore.read.epochs import epoch_starts
from vecstore.read.fields import field_objects
from vecstore.read.identity import Repeats, digests
from vecstore.read.loose_dates import why_unreadable
from vecstore.read.options import ReadOptions
from vecstore.read.records import HeldRecords, Records
from vecstore.read.rejects import Reject
from vecstore.read.schema import DOCUMENT_SCHEMA, Precision
from vecstore.read.values import Faults, to_strings


class Converter:
    """Converts the records of one file, which share an order of day and month and a count of repeats."""

    def __init__(self, options: ReadOptions, epoch: str, timezone: str, reject: Reject) -> None:
        if options.date_format and epoch == "label":
            raise ArgumentError("--date-format is for dates, and these epochs are labels", "Leave it out.")
        self.epoch = epoch
        self.timezone = timezone
        self.reject = reject
        self.dates = DateColumn(options.date_format)
        self.repeats = Repeats()

    def tables(self, chunks: Iterable[Records]) -> Iterator[pa.Table]:
        remaining = iter(chunks)
        for records in remaining:
            try:
                table = self.table(records)
            except UnsettledOrder:
                yield from map(self.table, self._once_settled(records, remaining))
            else:
                yield table

    def table(self, records: Records) -> pa.Table:
        count = len(records.lines)
        faults: Faults = {}
        fields = {role: values for role, values in records.columns.items() if role.startswith(FIELD)}
        columns = {
            role: to_strings(values, role, faults)
            for role, values in records.columns.items()
            if role not in fields
        }
        blank = [
            row
            for row in np.flatnonzero(arrays.sizes(columns["date"]) == 0).tolist()
            if row not in faults and not any(column[row].as_py().strip() for column in columns.values())
        ]
        dates = columns.pop("date")
        columns |= _labels(dates, faults) if self.epoch == "label" else self._moments(records, dates, faults)
        if "id" in columns:
            for row in np.flatnonzero(arrays.sizes(columns["id"]) == 0).tolist():
                faults.setdefault(row, ("the id is empty", "Fill it in, or ignore the ids with --no-id."))
        if "facet" not in columns:
            columns["facet"] = _repeated("", count).dictionary_decode()
        if fields:
            columns["fields"] = field_objects(fields, faults)
        columns["line"] = arrays.from_numpy(records.lines, pa.int64())
        columns["source"] = _repeated(records.source, count)

        bad = [records.bad_record(row, *faults[row]) for row in sorted(faults.keys() - blank)]
        for record in sorted(records.unreadable + bad, key=lambda record: record.line):
            self.reject(record)
        if faults:
            kept = np.delete(np.arange(count), list(faults))
            columns = {name: arrays.take(column, kept) for name, column in columns.items()}
        return self._identified(columns)

    def _once_settled(self, first: Records, later: Iterator[Records]) -> Iterator[Records]:
        """Hold records on disk until a date settles the order, since a pipe cannot be read twice."""
        with HeldRecords() as held:
            for records in later:
                held.append(records)
                if self.dates.settle_order(records):
                    break
            yield first
            yield from held

    def _moments(self, records: Records, dates: pa.Array, faults: Faults) -> dict[str, pa.Array]:
        moments, precisions = self.dates.parse(records, dates)
        moment = arrays.from_numpy(moments, pa.timestamp("us"))
        precision = arrays.from_numpy(precisions, pa.int8())
        starts = epoch_starts(moment, precision, self.epoch, self.timezone)
        for row in pc.indices_nonzero(starts.is_null()).to_pylist():
            faults.setdefault(row, self._date_fault(dates[row].as_py(), precisions[row]))
        return {"moment": moment, "precision": precision, "starts": starts}

    def _date_fault(self, text: str, precision: int) -> tuple[str, str | None]:
        if not text:
            return "the date is empty", None
        if precision == UNREADABLE:
            return why_unreadable(text, self.dates.date_format)
        unit = Precision(precision).name.lower()
        return (
            f"the date {text!r} settles a {unit}, which does not fall within one {self.epoch}",
            f"Give a finer date, or use a corpus with --epoch {unit}.",
        )

    def _identified(self, columns: dict[str, pa.Array]) -> pa.Table:
        count = len(columns["text"])
        if count:
            when = columns["label" if self.epoch == "label" else "moment"]
            columns["digest"] = digests(when, columns["facet"], columns["text"])
            if "id" not in columns:
                columns["id"] = self.repeats.ids(columns["digest"])
            if "fields" in columns:
                columns["digest"] = digests(when, columns["facet"], columns["text"], columns["fields"])
        fields = [
            columns[field.name].cast(field.type) if field.name in columns else pa.nulls(count, field.type)
            for field in DOCUMENT_SCHEMA
        ]
        return pa.Table.from_arrays(fields, schema=DOCUMENT_SCHEMA)


def _labels(labels: pa.Array, faults: Faults) -> dict[str, pa.Array]:
    for row, label in enumerate(labels.to_pylist()):
        if not label:
            faults.setdefault(
                row, ("the label is empty", "With --epoch label, the date column names the epoch.")
            )
        elif label == "all" or "@" in label:
            hint = "In a period, 'all' means every epoch and '@' starts a facet. Rename it."
            faults.setdefault(row, (f"{label!r} cannot be a label", hint))
    return {"label": labels}


def _repeated(values: str | list[str], count: int) -> pa.Array:
    """A dictionary array of one value for all rows, or of one for each."""
    if isinstance(values, list):
        return arrays.from_strings(values).dictionary_encode()
    zeros = arrays.from_numpy(np.zeros(count, np.int32), pa.int32())
    return pa.DictionaryArray.from_arrays(zeros, arrays.from_strings([values]))
