"""Q-learning and Sarsa, which learn values from sampled steps alone."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rlshape import _checks as checks
from rlshape._checks import Bools, Floats, Ints
from rlshape._compiled import compiled, index, signed
from rlshape._results import Result
from rlshape._solvers import reached
from rlshape.learning.sampling import Sampler, draw, simulate
from rlshape.model import MDP, arguments

DECAY = 0.6  # the default step size on a pair's n-th visit is n ** -DECAY
MAX_DRAWS = 5  # uniform numbers that one step may use
MAX_EPISODE = 10**8  # steps, when nothing else limits a run


class Run(Result):
    """What a learner ended with, and the steps that it recorded.

    Attributes:
        q: The estimates, shape (S, A): -inf where unavailable, 0 where terminal.
        policy: The greedy actions for `q`.
        visits: How often each pair was played.
        steps: The number of steps taken.
        episode_lengths: The steps of each finished episode. It is kept if the run
            is sized in episodes or records every step, and is empty otherwise.
        states: With `actions`, `rewards`, `next_states` and `terminated`, one entry
            for each recorded step.
    """

    q: Floats
    policy: Ints
    visits: Ints
    steps: int
    episode_lengths: Ints
    states: Ints
    actions: Ints
    rewards: Floats
    next_states: Ints
    terminated: Bools


@compiled()
def q_update(
    q: float, reward: float, next_value: float, gamma: float, alpha: float
) -> float:
    """Move the estimate `q` a share `alpha` of the way to its target.

    See chapter 1.

    Args:
        q: The estimate of the pair just played.
        reward: What the step paid.
        next_value: The estimate of what follows, or 0 if the episode has ended.
        gamma: The discount.
        alpha: The step size.

    Returns:
        The new estimate. Nothing is checked, so give floats or arrays of floats.

    Example:
        >>> import rlshape as rs
        >>> rs.q_update(0.0, reward=1.0, next_value=2.0, gamma=0.5, alpha=0.25)
        0.5
    """
    target = reward + gamma * next_value
    return q + alpha * (target - q)


@compiled()
def _play(
    sampler: tuple[NDArray[Any], ...],
    tables: tuple[Floats, Ints, Floats],
    settings: tuple[float, bool, float, bool],
    uniforms: Floats,
    position: tuple[int, int],
    episodes: int,
    rows: Ints,
) -> tuple[int, int, tuple[int, int]]:
    """Learn until `rows` is full of outcomes, or `uniforms` or `episodes` run out."""
    starts, thresholds, next_state, reward, terminated, origins, shares = sampler
    (Q, visits, step_sizes), (gamma, decaying, epsilon, on_policy) = tables, settings
    n_actions = index(Q.shape[1])

    # Closures, since numba would count references to arrays passed as arguments.
    def best(s: int) -> tuple[float, int, int]:
        """Return the greatest estimate in `s`, an action with it, and how many tie."""
        top, choice, ties = Q[index(s), 0], 0, 1
        for a in range(index(1), n_actions):
            q = Q[index(s), a]
            ties = 1 if q > top else ties + (q == top)
            top, choice = max(top, q), signed(a) if q > top else choice
        return top, choice, ties

    def choose(s: int, used: int) -> tuple[int, int]:
        """Pick at random among the greedy actions or, with chance ε, among all."""
        floor, choice, count = best(s)
        if uniforms[index(used)] < epsilon:
            floor, count = -1e308, 0
            for a in range(n_actions):
                count += Q[index(s), a] >= floor
        if count > 1:
            skip, choice = int(uniforms[index(used + 1)] * count), 0
            for a in range(n_actions):
                skip -= Q[index(s), a] >= floor
                choice += skip >= 0
        return choice, used + 1 + (count > 1)

    s, planned = position
    t = used = 0
    while t < len(rows) and used + MAX_DRAWS <= len(uniforms) and episodes:
        a, planned = planned, -1
        if a < 0:
            a, used = choose(s, used)
        pair = index(s * Q.shape[1] + a)
        first, end = starts[pair], starts[pair + index(1)]
        row = draw(thresholds, first, end, uniforms[index(used)])
        rows[index(t)], t, used = row, t + 1, used + 1
        s2, next_value = signed(next_state[row]), 0.0
        if terminated[row]:
            origin = draw(shares, 0, len(shares), uniforms[index(used)])
            s2, episodes = signed(origins[origin]), episodes - 1
            used += len(shares) > 1
        elif on_policy:
            planned, used = choose(s2, used)
            next_value = Q[index(s2), index(planned)]
        else:
            next_value = best(s2)[0]
        sa = index(s), index(a)
        visits[sa] += 1
        Q[sa] = q_update(Q[sa], reward[row], next_value, gamma, step_sizes[sa])
        if decaying:  # a visit ahead, so that no update waits for the power
            step_sizes[sa] = (visits[sa] + 1) ** -DECAY
        s = s2
    return t, used, (s, planned)


def _initial_table(m: MDP, initial: ArrayLike) -> Floats:
    given = checks.floats("initial", initial)
    if given.shape == m.available.shape:
        given = np.where(m.available, given, 0)
    given = checks.finite("initial", given, (), (m.n_states,), m.available.shape)
    Q = np.where(m.available, given[:, None] if given.ndim == 1 else given, -np.inf)
    Q[m.terminal] = 0
    return np.ascontiguousarray(Q)


def _limits(
    m: MDP, steps: int | None, episodes: int | None, start: Floats
) -> tuple[int | None, int]:
    steps = None if steps is None else checks.integer("steps", steps)
    if episodes is None:
        if steps is None:
            raise ValueError("Say how long to learn: give steps, episodes or both.")
        return steps, checks.MAX_STEPS
    episodes = checks.integer("episodes", episodes, 0, checks.MAX_ENTRIES)
    if steps is None:
        can_end = reached(m.table, m.table.ending.sum(axis=1) > 0, backwards=True)
        for s in np.flatnonzero(reached(m.table, start > 0) & ~can_end)[:1]:
            raise ValueError(f"No episode can end from {m.describe(s)}. Give steps.")
    return steps, episodes


def _learn(m: MDP, gamma: float, *options: Any, on_policy: bool) -> Run:
    """Run `q_learning` or, `on_policy`, `sarsa`, with their arguments in order."""
    steps, episodes, alpha, epsilon, initial, start, seed, record_every = options
    gamma = arguments.discount(m, gamma)
    first_step = 1.0 if alpha is None else checks.number("alpha", alpha, 0, 1)
    epsilon, start = checks.number("epsilon", epsilon, 0, 1), m.starting(start)
    settings = gamma, alpha is None, epsilon, on_policy
    steps, episodes_left = _limits(m, steps, episodes, start)
    Q, visits = _initial_table(m, initial), np.zeros(m.available.shape, dtype=np.int64)
    tables = Q, visits, np.full(Q.shape, first_step)
    sampler, rng = Sampler.of(m, start), checks.generator(seed)
    position, uniforms = (sampler.first_state(rng), -1), np.empty(0)
    end_times = [np.zeros(1, dtype=np.int64)]

    def advance(t: int, rows: Ints) -> int:
        nonlocal position, uniforms, episodes_left
        if steps is None and t - end_times[-1][-1] > MAX_EPISODE:
            raise ValueError(
                f"An episode has not ended in {MAX_EPISODE:,} steps. "
                "Give steps to limit the run, or raise epsilon."
            )
        wanted = 2 * len(rows) + MAX_DRAWS - len(uniforms)
        uniforms = np.append(uniforms, rng.random(max(wanted, 0)))
        taken, used, position = _play(
            tuple(sampler), tables, settings, uniforms, position, episodes_left, rows
        )
        uniforms = uniforms[used:]
        if m.episodic and (record_every == 1 or episodes is not None):
            ended = np.flatnonzero(sampler.terminated.take(rows[:taken]))
            end_times.extend([t + 1 + ended] if ended.size else [])
            episodes_left -= ended.size
        return taken

    t, record = simulate(m, advance, steps, record_every, exact=episodes is None)
    lengths = np.diff(np.concatenate(end_times)).astype(np.int64)
    return Run(Q, Q.argmax(axis=1), visits, t, lengths, *record)


def q_learning(
    m: MDP,
    gamma: float,
    steps: int | None = None,
    *,
    episodes: int | None = None,
    alpha: float | None = None,
    epsilon: float = 0.1,
    initial: ArrayLike = 0,
    start: Any = None,
    seed: int = 0,
    record_every: int = 1,
) -> Run:
    """Run ε-greedy Q-learning (Watkins and Dayan 1992). Ties break at random.

    See chapter 1. For a plain version, see q_learning in the evening.

    Args:
        m: The model, which the learner only samples.
        gamma: The discount.
        steps: Stop after this many steps.
        episodes: Stop after this many episodes. Give either limit, or both.
        alpha: A constant step size. By default a pair's n-th update uses n^-0.6,
            which meets the conditions for convergence.
        epsilon: The probability of an action drawn uniformly from those available.
        initial: The first estimates: one number, shape (S,) or shape (S, A).
        start: Where each episode starts: a state or a distribution. By default
            ``m.start``, or state 0 if there is none.
        seed: The same seed gives the same run.
        record_every: Record steps k, 2k, … for this k, or none for 0.

    Returns:
        A `Run`.

    Example:
        >>> import rlshape as rs
        >>> rs.q_learning(rs.worlds.corridor(), 0.9, steps=10_000).q[0].round(2)
        array([0.66, 0.73])
    """
    rest = alpha, epsilon, initial, start, seed, record_every
    return _learn(m, gamma, steps, episodes, *rest, on_policy=False)


def sarsa(
    m: MDP,
    gamma: float,
    steps: int | None = None,
    *,
    episodes: int | None = None,
    alpha: float | None = None,
    epsilon: float = 0.1,
    initial: ArrayLike = 0,
    start: Any = None,
    seed: int = 0,
    record_every: int = 1,
) -> Run:
    """Run Sarsa, whose target uses the action actually taken next.

    The arguments are those of `q_learning`. See chapter 1. For a plain version, see
    q_learning in the evening.

    Returns:
        A `Run`. Its estimates are of the exploring policy, and not of the greedy one.

    Example:
        >>> import rlshape as rs
        >>> run = rs.sarsa(rs.worlds.corridor(), 0.9, steps=10_000)
        >>> run.policy[:4].tolist()
        [1, 1, 1, 1]
    """
    rest = alpha, epsilon, initial, start, seed, record_every
    return _learn(m, gamma, steps, episodes, *rest, on_policy=True)
