"""What every learner shares: drawing outcomes, and running in recorded batches."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from rlshape import _checks as checks
from rlshape._checks import Bools, Floats, Ints
from rlshape._compiled import compiled, index
from rlshape._progress import progress
from rlshape.model import MDP

BATCH = 2**15  # steps between returns to Python; their numbers stay in the cache
Advance = Callable[[int, Ints], int]


class Sampler(NamedTuple):
    """A model's outcomes, arranged for `draw`."""

    starts: Ints  # of each pair's rows
    thresholds: Floats  # cumulative probabilities within each pair
    next_state: Ints
    reward: Floats
    terminated: Bools
    origins: Ints  # the states in which an episode may begin
    shares: Floats  # their cumulative probabilities

    @classmethod
    def of(cls, m: MDP, start: Floats) -> "Sampler":
        """Arrange the outcomes of `m`, for episodes that begin in `start`."""
        (_, _, probability, *rest), starts = m.outcomes, m.dynamics.starts
        origins = np.flatnonzero(start)
        thresholds = _cumulate(starts, probability)
        return cls._make([starts, thresholds, *rest, origins, start[origins].cumsum()])

    def first_state(self, rng: np.random.Generator) -> int:
        """Draw a start. A certain one uses no random number."""
        uniform = rng.random() if len(self.origins) > 1 else 0
        return int(self.origins[self.shares[:-1].searchsorted(uniform, "right")])


@compiled()
def _cumulate(starts: Ints, probability: Floats) -> Floats:
    total = probability.copy()
    for pair in range(len(starts) - 1):
        for row in range(starts[pair] + 1, starts[pair + 1]):
            total[row] += total[row - 1]
    return total


@compiled(forceinline=True, cache=False)
def draw(thresholds: Floats, first: int, end: int, uniform: float) -> int:
    """Return the row, from `first` until `end`, that a number in [0, 1) selects."""
    row, last = index(first), index(end) - index(1)
    while last - row > 8:
        middle = (row + last) // index(2)
        below = thresholds[middle] <= uniform
        row, last = (middle + index(1), last) if below else (row, middle)
    for k in range(row, last):  # a few independent tests beat the rest of the search
        row += index(thresholds[k] <= uniform)
    return row


def simulate(
    m: MDP, advance: Advance, steps: int | None, record_every: int, exact: bool = True
) -> tuple[int, list[Any]]:
    """Call ``advance(t, rows)`` until it has taken `steps` steps, or takes none.

    It writes the row of each step's outcome to `rows`, and returns how many it took.
    `exact` says that it will not stop early. Returns the steps taken, and the recorded
    states, actions, rewards, next states and endings.
    """
    stride = checks.integer("record_every", record_every)
    limit = checks.MAX_STEPS if steps is None else steps
    if stride and exact:
        checks.record_fits(limit // stride)
    t, recorded = 0, [np.empty(0, dtype=np.int32)]
    with progress(total=steps) as bar:
        while t < limit:
            rows = np.empty(min(BATCH, limit - t, t + 1000), dtype=np.int32)
            if not (taken := advance(t, rows)):
                break
            if stride:
                checks.record_fits((t + taken) // stride)
                recorded.append(rows[(-t - 1) % stride : taken : stride].copy())
            t += taken
            bar.update(taken)
    state, action, _, next_state, reward, terminated = m.outcomes
    kept = np.concatenate(recorded, dtype=np.intp)
    return t, [x.take(kept) for x in (state, action, reward, next_state, terminated)]
