"""Input as people really write it gets the right answer, or a refusal that says why."""

import copy
import itertools
import pickle
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

import rlshape as rs
from rlshape import _solvers as solvers
from rlshape import plots, widgets
from rlshape.widgets import sliders

TOY = rs.worlds.toy()
P, R = TOY.dense()
RUNS = [[1, 2], [1, 3]]
COPIERS = [copy.copy, copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))]


def strided(values):
    array = np.repeat(values, 2, axis=-1)[..., ::2]
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    "form",
    [
        tuple,
        strided,
        np.uint8,
        np.float32,
        np.bool_,
        np.vectorize(Fraction, otypes=[object]),
    ],
)
def test_the_type_of_an_array_does_not_matter(form):
    swap, paid, phi = [[[1, 0], [0, 1]], [[0, 1], [1, 0]]], [[0, 0], [1, 0]], [1, 0]
    m = rs.shape(rs.MDP(form(swap), form(paid)), form(phi), np.float32(0.5))
    np.testing.assert_allclose(rs.solve(m, Fraction(1, 2)).values, [0, 2])
    np.testing.assert_allclose(rs.evaluate(m, form([1, 0]), 0.5), [0, 2])
    np.testing.assert_allclose(rs.gain(m, form([0, 0])), [-0.5, 1])


def test_the_callers_arrays_are_neither_changed_nor_kept():
    given = [P.copy(), R * [[1], [0]], np.array([False, True]), np.array([0.0, 1.0])]
    moves, paid, terminal, phi = given
    before = copy.deepcopy(given)
    m = rs.MDP(moves, paid, terminal=terminal)
    kept = [m.terminal, *m.outcomes, *rs.shape(m, phi, 1).outcomes]
    kept += [rs.evaluate(m, phi, 0.5), rs.value_iteration(m, 0.5, 0, phi)]
    kept += [rs.q_learning(m, 0.5, 10, initial=paid).q]
    kept += vars(rs.ConfidenceSets(paid, paid, moves, paid, 1)).values()
    np.testing.assert_equal(given, before)
    assert all(array.flags.writeable for array in given)
    assert not any(np.shares_memory(a, b) for a in given for b in kept)


@pytest.mark.parametrize("copied", COPIERS)
def test_a_copy_is_as_read_only_as_its_original(copied):
    m = copied(TOY)
    sets = copied(rs.confidence_sets(m, [0], [1], [0.89], [1]))
    arrays = *m.outcomes, m.terminal, m.rewards, m.available, sets.transitions
    assert not any(array.flags.writeable for array in arrays)
    assert (m.state_names, m.r_max, sets.contains(m)) == (TOY.state_names, 1, True)
    np.testing.assert_equal(copied(rs.solve(m, 0.9)).q, rs.solve(TOY, 0.9).q)


def test_a_refusal_can_come_back_from_another_process():
    assert "too many steps" in str(pickle.loads(pickle.dumps(solvers.TooSlow())))


def test_a_dicts_keys_are_names_in_order():
    assert rs.MDP(P, R, state_names={"b": 0, "a": 1}.keys()).state_names == ("b", "a")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: rs.MDP(P, R, terminal={0: False, 1: True}), "terminal is a dict"),
        (lambda: rs.MDP(P, R, state_names=itertools.count()), "more than 2 names"),
        (lambda: rs.MDP(sparse.eye_array(2), R), "toarray"),
        (lambda: rs.MDP.from_outcomes([{0, 1, 2, 3, 4}]), "Each row"),
        (lambda: rs.MDP.from_outcomes([dict.fromkeys(range(5), 0)]), "Each row"),
        (lambda: rs.solve(TOY, 10**400), "gamma must be a number"),
        (lambda: rs.value_iteration(TOY, 0.9, 10**400), "sweeps must be a whole"),
        (lambda: rs.evaluate(TOY, {0: 1, 1: 0}, 0.9), "got dict. List its"),
        (lambda: rs.shape(TOY, iter([0, 1]), 1), "iterator. List its"),
        (lambda: rs.posterior_sampling(TOY, 1, seed=np.random.RandomState(0)), "seed"),
        (lambda: rs.worlds.random_mdp(2, 4e7, seed=0, branching=1), "States × actions"),
        (lambda: plots.figure(640, 480), "rows must be"),
        (lambda: plots.figure(height="3"), "inches"),
        (lambda: widgets.show_source("solve"), "from a file or a cell"),
        (lambda: widgets.show_table(["a"], [1, 2]), "A row must be a list"),
        (lambda: widgets.show_table(["a"], [{"a": 1}]), "A row must be a list"),
        (lambda: widgets.slider(None, alt="Ink.", x=("x", [0, 1])), "a function"),
        (lambda: widgets.slider(print, alt="Ink.", x=("x", {"a", "b"})), "in order"),
    ],
)
def test_a_careless_call_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("many", [np.arange(900.0), list(range(900))])
def test_an_error_does_not_print_a_whole_array(many):
    for call in (
        lambda: rs.solve(TOY, many),
        lambda: rs.add_bonus(TOY, many),
        lambda: rs.MDP.from_outcomes([many]),
        lambda: rs.q_learning(TOY, 0.9, 1, seed=many),
    ):
        with pytest.raises(ValueError) as refusal:
            call()
        assert len(str(refusal.value)) < 200


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda ax: plots.legend(ax), "Matplotlib figure"),
        (lambda ax: plots.band(ax.figure, [0, 1], RUNS), "one Matplotlib axes"),
        (lambda ax: plots.band(ax, [0, np.nan], RUNS), r"x\[1\] is nan"),
        (lambda ax: plots.band(ax, [0, 1], iter(RUNS)), "runs must be a rectangular"),
        (lambda ax: plots.matrix([ax], RUNS), "one Matplotlib axes"),
        (lambda ax: plots.matrix(ax, RUNS, rows={"a", "b"}), "list of names"),
        (lambda ax: plots.matrix(ax, np.ma.masked_equal(RUNS, 1)), "real numbers"),
        (lambda ax: plots.draw_mdp(TOY, ax), "one Matplotlib axes"),
        (lambda ax: plots.draw_mdp(ax, P), "must be an MDP"),
        (lambda ax: plots.draw_mdp(ax, TOY, {0: (0, 0), 1: (1, 1)}), "got dict"),
        (lambda ax: plots.draw_mdp(ax, TOY, label=False), "label must be"),
        (lambda ax: plots.draw_mdp(ax, TOY, color="rde"), "color must be like"),
    ],
)
def test_a_careless_drawing_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call(plots.figure()[1])


def test_drawings_take_generators_fractions_and_float32():
    _, (left, right) = plots.figure(1, 2, height=Fraction(3))
    plots.matrix(left, [[Fraction(1, 4)]], rows=iter("a"), vmin=None)
    plots.draw_mdp(right, TOY, notes=iter(np.float32([1 / 3, 2])))
    assert {"0.25", "0.333"} <= {text.get_text() for text in left.texts + right.texts}
    tenths = np.linspace(0, 1, 11, dtype=np.float32)
    assert sliders.Control.parse("x", ("x", tenths, 0.3)).start == 3
    assert sliders.Control.parse("x", ("x", [-1.0, "none"])).readouts == ["−1", "none"]
