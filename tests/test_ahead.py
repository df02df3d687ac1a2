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
