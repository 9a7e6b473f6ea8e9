"""The episodes of UCRL2 and posterior sampling, and their regret."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rlshape import _checks as checks
from rlshape._checks import Floats, Ints
from rlshape._compiled import compiled, index
from rlshape._results import Result
from rlshape._tolerances import SAME_ANSWER
from rlshape.learning.sampling import Sampler, draw, simulate
from rlshape.model import MDP
from rlshape.planning.average import solve_average

# From how often each outcome has occurred, and the clock, to an episode's policy.
Planner = Callable[[Ints, int], Ints]


class RegretRun(Result):
    """The steps that `ucrl2` or `posterior_sampling` recorded.

    Attributes:
        final_regret: Steps × optimal gain − rewards paid, at the end of the run.
        episode_starts: The first step of each episode, counted from 0.
        regret: The regret after each recorded step. `states`, `actions`, `rewards`
            and `next_states` have one entry for each too.
    """

    final_regret: float
    episode_starts: Ints
    regret: Floats
    states: Ints
    actions: Ints
    rewards: Floats
    next_states: Ints


@compiled()
def _follow(sampler: Any, episode: Any, s: int, batch: Any) -> tuple[int, int]:
    """Play each state's pair until the next has used its quota, or `rows` is full.

    Each entry of `totals` is the regret before that step.
    """
    starts, thresholds, next_state, reward = sampler[:4]
    (pairs, quota, counts, gain), (uniforms, rows, totals) = episode, batch
    for t in range(len(rows)):
        if quota[s] == 0:
            return t, s
        quota[s] -= 1
        first, end = starts[index(pairs[s])], starts[index(pairs[s] + 1)]
        row = rows[t] = draw(thresholds, first, end, uniforms[t])
        counts[row] += 1
        totals[index(t + 1)] = totals[t] + (gain - reward[row])
        s = next_state[row]
    return len(rows), s


def _optimal_gain(m: MDP) -> float:
    gain = solve_average(m).gain
    if np.ptp(gain) > SAME_ANSWER * (m.r_max or 0):
        raise ValueError(
            "Regret needs one optimal gain, and here it depends on the start: "
            f"{gain.min():.10g} from {m.describe(gain.argmin())} and "
            f"{gain.max():.10g} from {m.describe(gain.argmax())}. "
            "Let the states reach each other."
        )
    return float(gain.max())


def run_episodes(
    m: MDP, plan: Planner, steps: int, start: Any, rng: Any, record_every: int
) -> RegretRun:
    """Follow `plan`'s policy, and ask again when a pair's visits have doubled."""
    steps, sampler = checks.integer("steps", steps), Sampler.of(m, m.starting(start))
    stride = checks.integer("record_every", record_every)
    gain, s = _optimal_gain(m), sampler.first_state(rng)
    pair_of_row = m.outcomes.state * m.n_actions + m.outcomes.action
    counts = np.zeros(len(pair_of_row), dtype=np.int64)
    pairs = first_pairs = np.arange(m.n_states) * m.n_actions
    quota, episode_starts = np.zeros_like(pairs), []
    regret, regrets = 0.0, [np.empty(0)]

    def advance(t: int, rows: Ints) -> int:
        nonlocal s, pairs, quota, regret
        uniforms, totals, done = rng.random(len(rows)), np.empty(len(rows) + 1), 0
        totals[0] = regret
        while done < len(rows):
            if quota[s] == 0:
                episode_starts.append(t + done)
                pairs = first_pairs + plan(counts, t + done + 1)
                visits = np.bincount(pair_of_row, counts, m.available.size)
                quota = np.maximum(visits[pairs], 1).astype(np.int64)
            batch = uniforms[done:], rows[done:], totals[done:]
            taken, s = _follow(tuple(sampler), (pairs, quota, counts, gain), s, batch)
            done += taken
        regret = float(totals[-1])
        if stride:
            regrets.append(totals[1:][(-t - 1) % stride :: stride].copy())
        return done

    _, (*record, _) = simulate(m, advance, steps, stride)
    starts = np.array(episode_starts, dtype=np.int64)
    return RegretRun(regret, starts, np.concatenate(regrets), *record)
