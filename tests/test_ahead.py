import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from vecstore.ahead import one_ahead


@given(st.lists(st.integers()))
def test_items_come_in_order_and_then_the_error(numbers):
    def failing():
        yield from numbers
        raise KeyError("last")

    assert list(one_ahead(iter(numbers))) == numbers
    seen = []
    with pytest.raises(KeyError, match="last"):
        for number in one_ahead(failing()):
            seen.append(number)
    assert seen == numbers


def test_nothing_is_still_being_made_after_an_early_stop():
    made = []

    def slow():
        for number in range(9):
            time.sleep(0.02)
            made.append(number)
            yield number

    ahead = one_ahead(slow())
    next(ahead)
    ahead.close()
    assert made == [0, 1]
