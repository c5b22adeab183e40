"""Markov chains and ensembles, from their files or from the same tables as dictionaries."""

from __future__ import annotations

import json
import numbers
import os
import re
import warnings
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Callable, Iterator, Mapping, Union

import numpy as np

from . import _core
from ._core import EnsembleResult, GaugeField, RunResult, Trajectory
from ._errors import InputError

if TYPE_CHECKING:
    from mpi4py.MPI import Comm

Settings = Union[str, "os.PathLike[str]", Mapping[str, Any]]


def toml_value(value: object) -> str:
    """JSON's strings, truth values and lists are TOML's too."""
    if isinstance(value, (np.ndarray, np.generic)):
        value = value.tolist()
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if isinstance(value, (str, bool)):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, numbers.Real):
        return repr(value)
    if isinstance(value, Mapping):
        return "{" + ", ".join(toml_pairs(value)) + "}"
    if isinstance(value, (list, tuple, range)):
        return "[" + ", ".join(map(toml_value, value)) + "]"
    raise TypeError(f"a setting is a text, a real number, a list or a dictionary, not {value!r}")


def toml_pairs(table: Mapping[str, object]) -> list[str]:
    """None and an empty list leave a key out."""
    return [f"{toml_value(str(key))} = {toml_value(value)}" for key, value in table.items()
            if value is not None and not (isinstance(value, (list, tuple)) and not value)]


def text_or_path(settings: Settings) -> str | Path:
    return "\n".join(toml_pairs(settings)) if isinstance(settings, Mapping) else Path(settings)


@contextmanager
def in_pythons_words() -> Iterator[None]:
    """A dictionary has no lines, and the program's flags are keywords here."""
    try:
        yield
    except InputError as error:
        text = re.sub(r"^line \d+: ", "", str(error))
        error.args = (re.sub(r"--(resume|overwrite)\b", r"\1=True", text),)
        raise


def warn(note: str) -> None:
    warnings.warn(note, stacklevel=3)


def hmc(settings: Settings, *,
        on_trajectory: Callable[[Trajectory, GaugeField], object] | None = None,
        on_note: Callable[[str], None] = warn, start: GaugeField | None = None,
        resume: bool = False, overwrite: bool = False,
        ranks: tuple[int, int, int, int] | None = None, comm: Comm | None = None) -> RunResult:
    """Makes a chain by HMC or by heat bath, from a run file or a dictionary of its tables.

    After each trajectory, `on_trajectory` gets it and the field, which it may keep. If it returns
    False, the run ends there. `start` takes the place of the settings' start. A checkpoint that
    is already there needs `resume` or `overwrite`. After Ctrl-C or an exception, the checkpoint
    holds the finished trajectories. `on_note` gets the run's remarks, by default as warnings.
    """
    def goes_on(trajectory: Trajectory, gauge: GaugeField) -> bool:
        answer = None if on_trajectory is None else on_trajectory(trajectory, gauge)
        return not isinstance(answer, (bool, np.bool_)) or bool(answer)

    with in_pythons_words():
        return _core.run_chain(text_or_path(settings), start, on_trajectory and goes_on, on_note,
                               resume, overwrite, ranks, comm)


def measure_ensemble(settings: Settings, *, on_note: Callable[[str], None] = warn,
                     overwrite: bool = False, groups: int = 1,
                     comm: Comm | None = None) -> EnsembleResult:
    """Runs an ensemble file, or a dictionary of its tables, and goes on from earlier results.

    If it has to leave a configuration out, it finishes the others and then raises an error, whose
    `result` has them. `groups` of ranks each take their own configurations.
    """
    with in_pythons_words():
        return _core.run_measurements(text_or_path(settings), on_note, overwrite, groups, comm)


def measure(gauge: GaugeField, kind: str, *, seed: int = 1, **keys: object) -> dict[str, Any]:
    """Makes one measurement of an ensemble file on one field, and returns its observables.

    `kind` and the keywords are the keys of a table [[measure]]. Any noise depends on the seed
    and on the field, so it differs from one configuration to the next.
    """
    with in_pythons_words():
        text = "\n".join(toml_pairs({"measure": [dict(keys, kind=kind)]}))
        return _core.measure_once(gauge, text, seed)
