import base64
import io
import itertools

import numpy as np
import pytest
from matplotlib.patches import Ellipse
from PIL import Image

import rlshape as rs
from rlshape import plots

NOT_MATHS = r"$\nosuchmacro{$ <b>"


@pytest.fixture
def ax():
    return plots.figure()[1]


def words(ax):
    return [text.get_text() for text in ax.texts]


def test_show_displays_a_picture_and_its_description(ax, monkeypatch):
    shown = []
    monkeypatch.setattr(
        "IPython.display.publish_display_data", lambda data, **_: shown.append(data)
    )
    assert plots.show(ax.figure, alt="Two\n  lines.") is None
    (data,) = shown
    assert data["text/plain"] == "Figure: Two lines."
    assert Image.open(io.BytesIO(base64.b64decode(data["image/png"]))).size == (
        1280,
        600,
    )


def test_band_is_students_interval(ax):
    line = plots.band(ax, [0, 1], [[1, 0], [2, 0], [3, 0]])
    assert line.get_ydata().tolist() == [2, 0]
    x, y = ax.collections[0].get_paths()[0].vertices.T
    half = 4.302653 / np.sqrt(3)  # the tabulated t for two degrees of freedom
    assert (y[x == 0].min(), y.max()) == pytest.approx((2 - half, 2 + half))


def test_legend_lists_each_label_once():
    fig, axes = plots.figure(1, 2)
    for ax in axes:
        ax.plot([0, 1], label="plain")
    plots.legend(fig)
    assert [text.get_text() for text in fig.legends[0].texts] == ["plain"]


def test_matrix_writes_infinities_and_keeps_them_out_of_the_scale(ax):
    image = plots.matrix(ax, [[1, np.inf, np.nan], [-np.inf, 2.5, 2]])
    assert words(ax) == ["1", "∞", "−∞", "2.5", "2"]
    assert image.get_clim() == (1, 2.5)


def test_matrix_centres_mixed_signs_on_zero(ax):
    assert plots.matrix(ax, [[-1, 3]]).get_clim() == (-3, 3)


def test_matrix_draws_with_no_finite_entry(ax):
    plots.matrix(ax, [[np.inf]])
    plots.figures.render(ax.figure)
    assert words(ax) == ["∞"]


def test_grid_arrows_point_up_right_down_left(ax):
    plots.draw_grid(ax, np.zeros((1, 5)), [0, 1, 2, 3, -1])
    (arrows,) = ax.collections
    assert ax.yaxis_inverted()
    assert np.sign([arrows.U, arrows.V]).T.tolist() == [
        [0, -1],
        [1, 0],
        [0, 1],
        [-1, 0],
    ]


@pytest.mark.parametrize("positions", [None, [(0, 0)]], ids=["tree", "graph"])
def test_names_stay_text(positions):
    fig, (left, right) = plots.figure(1, 2)
    plots.matrix(left, [[1]], rows=[NOT_MATHS], columns=[NOT_MATHS])
    m = rs.MDP([[[1]]], [[0]], state_names=[NOT_MATHS], action_names=["{x} $^$"])
    plots.draw_mdp(right, m, positions, label="{action}", notes=[NOT_MATHS])
    plots.figures.render(fig)
    assert set(words(right)) == {NOT_MATHS, "{x} $^$"}


def test_diagram_has_every_state_and_outcome(ax):
    plots.draw_mdp(ax, rs.worlds.corridor(3), policy=[1, 1, 0])
    assert sum(isinstance(patch, Ellipse) for patch in ax.patches) == 3 + 1
    assert sorted(words(ax)) == [
        "1",
        "2",
        "3",
        "left\n0",
        "left\n0",
        "right\n+1",
        "right\n0",
    ]
    bold = [line.get_xdata() for line in ax.lines if line.get_linewidth() > 2]
    assert len(ax.lines) == 4
    assert [x[-1] > x[0] for x in bold] == [True, True]


def test_rounding_noise_is_drawn_as_zero(ax):
    plots.draw_mdp(ax, rs.MDP([[[1], [1]]], [[1e-17, 1]]))
    assert words(ax)[1:] == ["action 0\n0", "action 1\n+1"]


def test_parallel_arrows_keep_apart(ax):
    rows = [(s, a, 1, 1 - s, a) for s in range(2) for a in range(3)]
    plots.draw_mdp(ax, rs.MDP.from_outcomes(rows))
    heights = sorted(max(line.get_ydata(), key=abs) for line in ax.lines)
    assert len(heights) == 6
    assert np.diff(heights).min() > 12


def test_an_arrow_names_its_actions_where_there_is_a_choice(ax):
    rows = [(0, 0, 1, 1, 2), (0, 1, 1, 1, 2), (1, 0, 1, 0, 3)]
    plots.draw_mdp(ax, rs.MDP.from_outcomes(rows, action_names=["walk", "run"]))
    assert words(ax)[2:] == ["walk, run\n+2", "+3"]


def test_a_label_of_your_own_is_written_as_it_is(ax):
    plots.draw_mdp(ax, rs.worlds.corridor(2), label="pays {reward}")
    assert sorted(words(ax)[2:]) == ["pays +1", "pays 0"]


WORLDS = {
    "corridor": rs.worlds.corridor(),
    "long corridor": rs.worlds.corridor(14),
    "river": rs.worlds.river_swim(5),
    "toy": rs.worlds.toy(),
    "grid": rs.worlds.grid(3, slip=0),
    "five states": rs.worlds.random_mdp(5, 2, seed=0, branching=2),
    "dense": rs.worlds.random_mdp(3, 2, seed=1),
    "with an end": rs.worlds.random_mdp(4, 3, seed=2, branching=1, ending=0.2),
    "long names": rs.MDP([[[0, 1]], [[1, 0]]], [[0], [1]], state_names=["a" * 16, "b"]),
}


@pytest.mark.parametrize("columns", [1, 2])
@pytest.mark.parametrize("m", WORLDS.values(), ids=WORLDS)
def test_no_text_covers_other_text_or_an_arrow(m, columns):
    fig, axes = plots.figure(1, columns, squeeze=False)
    ax = axes[0, 0]
    plots.draw_mdp(ax, m, notes=range(m.n_states))
    fig.draw_without_rendering()
    boxes = [text.get_window_extent().padded(-2) for text in ax.texts]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    ink = np.vstack([x.get_transform().transform(x.get_xydata()) for x in ax.lines])
    assert not any(box.count_contains(ink) for box in boxes)
    assert all(fig.bbox.count_contains(box.corners()) == 4 for box in boxes)


def test_the_model_can_be_read_back_from_its_trees(ax):
    m = WORLDS["five states"]
    plots.draw_mdp(ax, m, policy=[0, 1, 1, 0, 1])
    places = np.array([text.get_position() for text in ax.texts])

    def nearest(point):
        return words(ax)[np.hypot(*(places - point).T).argmin()]

    trunks = {tuple(x.get_xydata()[-1]): x for x in ax.lines if x.get_marker() == "o"}
    read, bold = [], []
    for line in set(ax.lines) - set(trunks.values()):
        arrow = line.get_xydata()
        trunk = trunks[min(trunks, key=lambda end: np.hypot(*(end - arrow[0])))]
        above = [curve[70] + (0, 7) for curve in (trunk.get_xydata(), arrow)]
        state = nearest(trunk.get_xydata()[0] - (9, 0))
        read.append((state, *map(nearest, above), nearest(arrow[-1] + (15, 0))))
        bold += [(state, read[-1][1])] * (line.get_linewidth() > 2)
    assert sorted(read) == sorted(
        (f"{s}", f"action {a}", f"{r:+.3g} ({100 * p:.3g}%)", f"{s2}")
        for s, a, p, s2, r, _ in zip(*m.outcomes)
    )
    assert set(bold) == {(f"{s}", f"action {a}") for s, a in enumerate("01101")}


def test_only_trees_enlarge_the_figure_and_positions_forbid_them():
    m, ring = WORLDS["five states"], [(0, 0), (1, 2), (2, 0), (3, 2), (4, 0)]
    heights = []
    for model, positions in (WORLDS["corridor"], None), (m, ring), (m, None):
        fig, ax = plots.figure(height=2)
        plots.draw_mdp(ax, model, positions)
        heights.append(fig.get_figheight())
    assert heights[0] == heights[1] == 2 < heights[2]


@pytest.mark.parametrize("seed", range(5))
def test_crowded_diagrams_still_draw(ax, seed):
    m = rs.worlds.random_mdp(2 + seed, 2, seed=seed, branching=2)
    positions = np.random.default_rng(seed).random((m.n_states, 2)) * 10.0 ** (
        3 * seed - 6
    )
    plots.draw_mdp(ax, m, positions)
    assert all(np.isfinite(line.get_xydata()).all() for line in ax.lines)
    assert set(m.state_names) <= set(words(ax))


CHAIN = rs.worlds.corridor(3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda ax: plots.figure(height=300), "inches"),
        (lambda ax: plots.show(ax.figure, alt=" "), "alt"),
        (lambda ax: plots.show(ax, alt="An axes."), "Matplotlib figure"),
        (lambda ax: plots.band(ax, range(3), np.zeros((3, 5))), r"\(3, 5\)"),
        (lambda ax: plots.band(ax, range(3), np.zeros((1, 3))), "two seeds"),
        (lambda ax: plots.band(ax, [0], [[1], [np.nan]]), "is nan"),
        (lambda ax: plots.matrix(ax, [1, 2]), "2-D"),
        (lambda ax: plots.matrix(ax, np.zeros((50, 50))), "fmt=None"),
        (lambda ax: plots.matrix(ax, [[1, 2]], columns=["a"]), "1 names"),
        (lambda ax: plots.draw_grid(ax, [[1, 2]], [0]), "policy has shape"),
        (lambda ax: plots.draw_grid(ax, [[1, 2]], [0, 1.5]), "policy must hold"),
        (lambda ax: plots.draw_mdp(ax, rs.worlds.grid(10)), "the limit is 40"),
        (lambda ax: plots.draw_mdp(ax, CHAIN, [(0, 0)]), "positions"),
        (lambda ax: plots.draw_mdp(ax, CHAIN, np.zeros((3, 2))), "same place"),
        (lambda ax: plots.draw_mdp(ax, CHAIN, policy=[1]), "policy has shape"),
        (lambda ax: plots.draw_mdp(ax, CHAIN, policy=[1, 2, 0]), "policy holds 2"),
        (lambda ax: plots.draw_mdp(ax, CHAIN, notes=["a"]), "1 notes"),
        (lambda ax: plots.draw_mdp(ax, CHAIN, notes={3: "a"}), "keyed by states"),
        (lambda ax: plots.draw_mdp(ax, CHAIN, color=["red"]), "1 colours"),
        (lambda ax: plots.draw_mdp(ax, CHAIN, label="{cost}"), "label may name"),
    ],
)
def test_bad_input_is_refused(ax, call, message):
    with pytest.raises(ValueError, match=message):
        call(ax)
