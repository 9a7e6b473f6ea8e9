"""Notice what an environment remembers, or draws, that its named state leaves out.

If every arrival in a state finds the same attributes, and no step draws a random
number, then one try of each move has seen all that the environment can do.
"""

import pickle
import random
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager, suppress
from inspect import getclosurevars, isfunction
from typing import Any

import gymnasium
import numpy as np

from rlshape.model import play
from rlshape.model.snapshots import RANDOM, Attributes, Snapshot, Snapshots

# Gymnasium's own records bear on no reward, unless the user's code mentions them.
_RECORDS = {"_elapsed_steps", "_np_random_seed", "_saved_kwargs", "lastaction"}


class Hidden:
    """The first `memory` that has differed between two arrivals, and any `chance`."""

    def __init__(self, env: gymnasium.Env, snapshots: Snapshots) -> None:
        self.snapshots, self.chance = snapshots, False
        self.memory: list[str] = []
        self.arrivals: dict[Hashable, set[Any]] = {}
        kinds = {kind for layer in play.layers(env) for kind in type(layer).__mro__}
        self.kinds = [x for x in kinds if not x.__module__.startswith("gymnasium.")]
        code = [x.__code__ for _, x in self._members() if isfunction(x)]
        self.ignored = _RECORDS.difference(*(x.co_names + x.co_consts for x in code))
        self.usual, self.outside = self._marks(snapshots.layers), self._variables()[0]

    def arrive(self, state: Hashable) -> None:
        """Compare the attributes with those of the first arrival in `state`."""
        if not self.memory:
            marks = self._marks(self.snapshots.unusual()) - self.usual
            if differences := marks ^ self.arrivals.setdefault(state, marks):
                owners = [type(x).__name__ for x in self.snapshots.rewound]
                self.memory = sorted({f"{owners[i]}.{x}" for i, x, _ in differences})

    @contextmanager
    def watching(self, starts: Iterable[Snapshot]) -> Iterator[None]:
        """Watch what no snapshot rewinds: generators, and variables outside `env`."""
        parts = [x for start in starts for x in start.shared]
        parts += self.snapshots.pointed_to + self._variables()[1]
        generators = [x for x in parts if isinstance(x, RANDOM)]

        def states() -> bytes:
            everyones = random.getstate(), np.random.get_state()  # noqa: NPY002
            return pickle.dumps((generators, everyones))

        before = states()
        yield
        self.chance = states() != before
        self.memory += sorted({x for x, _ in self._variables()[0] ^ self.outside})

    def _marks(self, layers: Attributes) -> set[tuple[int, str, Hashable]]:
        return {
            (i, name, self.snapshots.mark(part))
            for i, layer in enumerate(layers)
            for name, part in layer.items()
            if name not in self.ignored
        }

    def _members(self) -> list[tuple[str, Any]]:
        return [
            (f"{kind.__name__}.{name}", member)
            for kind in self.kinds
            for name, member in vars(kind).items()
            if not name.startswith("__")
        ]

    def _variables(self) -> tuple[set[tuple[str, bytes]], list[Any]]:
        """Write out the classes' attributes, and what their methods reach for."""
        marks, shared = set(), []
        for name, member in self._members():
            reached = getclosurevars(member) if isfunction(member) else None
            parts = {**reached.globals, **reached.nonlocals} if reached else {}
            for key, part in (parts if reached else {name: member}).items():
                with suppress(ValueError):  # such as an open file
                    data, pointed_to = self.snapshots.write(part)
                    marks.add((key, data))
                    shared += pointed_to
        return marks, shared
