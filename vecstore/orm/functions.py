"""Every SQL function, under its own name, for use in `select()`. Any argument may be a column."""

from vecstore.api import declarations  # noqa: F401
from vecstore.api.declaring import FUNCTIONS
from vecstore.orm.selectables import selectable

__all__ = list(FUNCTIONS)

globals().update({name: selectable(function) for name, function in FUNCTIONS.items()})
