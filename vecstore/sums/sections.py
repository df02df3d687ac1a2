"""What each term adds to the vectors of the terms around it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vecstore.simd import whole_lanes
from vecstore.sums.repeats import Repeats

NO_SLOT = -1
FIRST_CHANGE, END_CHANGE, WIDTH, DAMPED, MEASURED, TOPICAL = range(6)


@dataclass(frozen=True)
class Section:
    """A stretch of a vector's components. The term at an offset from a use adds one of its seeds there.

    That seed is `seeds[term, slot_of_offset[offset + window]]`, unless the slot is NO_SLOT.
    It is added twice up to the offset `doubled`.
    With `damped`, a term's sum within one document is divided by the square root of its uses there.
    Change is `measured` on one section, whose squared length is summed by document.
    That is the topic section, if there is one. It alone has `repeats`, and its uses all have one length.
    """

    seeds: NDArray[np.int8]
    slot_of_offset: NDArray[np.int8]
    damped: bool
    measured: bool = False
    repeats: Repeats | None = None
    doubled: int = -1

    @property
    def width(self) -> int:
        return int(self.seeds.shape[2])

    @property
    def window(self) -> int:
        return len(self.slot_of_offset) // 2

    def changes(self) -> list[tuple[int, int, int]]:
        """What turns one use's sum into the next one's: the offset, slot and multiple of each seed."""
        times = 1 + (np.abs(np.arange(-self.window, self.window + 1)) <= self.doubled)
        changes = []
        for slot in range(self.seeds.shape[1]):
            steps = -np.diff(times * (self.slot_of_offset == slot), prepend=0, append=0)
            changes += [
                (place - self.window - 1, slot, step) for place, step in enumerate(steps.tolist()) if step
            ]
        return changes


def plain_window(window: int) -> NDArray[np.int8]:
    """One seed for every offset but the use itself."""
    slots = np.zeros(2 * window + 1, np.int8)
    slots[window] = NO_SLOT
    return slots


class Packed(NamedTuple):
    """Sections as arrays, for compiled code. Each seed is padded to whole lanes."""

    # A row for each term, with all its seeds, and then a row of zeros.
    seeds: NDArray[np.int8]
    # A row for each change: its offset, the column at which its seed starts, and its multiple.
    changes: NDArray[np.int64]
    # A row for each section: FIRST_CHANGE, END_CHANGE, WIDTH, DAMPED, MEASURED and TOPICAL.
    layout: NDArray[np.int64]
    lanes: int
    reach: int


def pack(sections: Sequence[Section]) -> Packed:
    columns = sum(section.seeds.shape[1] * whole_lanes(section.width) for section in sections)
    seeds = np.zeros((len(sections[0].seeds) + 1, columns), np.int8)
    changes: list[tuple[int, int, int]] = []
    layout, column = [], 0
    for section in sections:
        lanes, first = whole_lanes(section.width), len(changes)
        changes += [(offset, column + slot * lanes, times) for offset, slot, times in section.changes()]
        topical = section.repeats is not None
        layout.append((first, len(changes), section.width, section.damped, section.measured, topical))
        for slot in range(section.seeds.shape[1]):
            seeds[:-1, column : column + section.width] = section.seeds[:, slot]
            column += lanes
    return Packed(
        seeds,
        np.array(changes, np.int64),
        np.array(layout, np.int64),
        sum(whole_lanes(section.width) for section in sections),
        max(section.window for section in sections),
    )
