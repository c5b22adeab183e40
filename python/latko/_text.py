"""The repr of a class of results."""

import numpy as np

LONGEST_LIST = 4


def brief(value: object) -> str:
    if isinstance(value, np.ndarray):
        return np.array2string(value, precision=6, threshold=LONGEST_LIST, edgeitems=2,
                               separator=", ", max_line_width=1000)
    if isinstance(value, list) and len(value) > LONGEST_LIST:
        return f"[{brief(value[0])}, ... {len(value)} in all]"
    return f"{value:.8g}" if isinstance(value, float) else repr(value)


def describe(record: object) -> str:
    """Shows each property, in the order of their definitions."""
    names = [name for name, member in vars(type(record)).items() if isinstance(member, property)]
    fields = ", ".join(f"{name}={brief(getattr(record, name))}" for name in names)
    return f"{type(record).__name__}({fields})"
