"""latko's exceptions."""

from typing import Any


class Error(Exception):
    """A failure within latko. `result` holds what the call had reached, if that is of use."""

    __module__ = "latko"
    result: Any = None


class InputError(Error, ValueError):
    """A failure that another file, option or argument can cure."""

    __module__ = "latko"


class ConvergenceError(Error):
    """An iteration missed its tolerance."""

    __module__ = "latko"
