"""Figures are read back from their SVG, as a student reads them from the page."""

import random
import re
from xml.etree.ElementTree import fromstring

import msgspec
import numpy as np
import pytest
from numpy.testing import assert_allclose

from gradrill.web.drawing.page import svg
from gradrill_graders.authoring import plot
from gradrill_graders.figures import Figure, Layer

pytestmark = pytest.mark.filterwarnings("error")
LOWERED = str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789")
KINDS = "points curve dashes arrows boxes bars contours shading heatmap numbers"


def drawn(*layers, **options):
    return fromstring(svg(plot.figure("alt", *layers, **options)))


def found(page, group, tag):
    return page.findall(f".//*[@id='{group}']//{{*}}{tag}")


def runs(path):
    pieces = re.findall(r"M([-\d. ]+)", path.get("d"))
    return [np.array(piece.split(), float).reshape(-1, 2) for piece in pieces]


def middle(text):
    return float(text.get("x")), float(text.get("y")) - 0.35 * float(text.get("font-size"))


def ticks(page, axis):
    """The values that the labels state, and the pixels where they stand."""
    labels = found(page, "xy"[axis], "text")
    values = [float(label.text.replace("×10", "e").translate(LOWERED)) for label in labels]
    return np.array(values), np.array([middle(label)[axis] for label in labels])


def read(page, pixels):
    columns = []
    for axis in (0, 1):
        values, at = ticks(page, axis)
        slope = (values[-1] - values[0]) / (at[-1] - at[0])
        assert_allclose(np.diff(values), slope * np.diff(at), rtol=1e-2)
        columns.append(values[0] + slope * (pixels[:, axis] - at[0]))
    return np.transpose(columns)


def markers(page):
    return np.concatenate(runs(found(page, "whole", "path")[0]))


@pytest.mark.parametrize("scale", [1e-9, 1e-4, 1e-3, 0.3, 1, 70, 1e5, 1e9, 1e14])
def test_a_point_lands_where_the_ticks_say(scale):
    at = np.array([(-3, 2), (1.5, 7), (10, 4)])
    page = drawn(plot.points(at * scale))
    assert_allclose(read(page, markers(page)) / scale, at, atol=0.01)
    for axis in (0, 1):
        assert f"{np.diff(ticks(page, axis)[0])[0]:.3e}"[:5] in ("1.000", "2.000", "5.000")


@pytest.mark.parametrize(
    ("at", "options"),
    [
        ([(0, 0)], {}),
        ([(5, -2)], {"equal": True}),
        ([(1, 3), (2, 3)], {"equal": True}),
        ([(5, 0), (5, 15)], {"equal": True}),
        ([(2, 3)], {"xlim": (2, 2), "ylim": (3, 3)}),
        ([(1, 3), (2, 1)], {"xlim": (4, 0), "ylim": (5, -1)}),
    ],
)
def test_flat_data_and_odd_limits_can_be_read(at, options):
    page = drawn(plot.points(at), **options)
    assert_allclose(read(page, markers(page)), at, atol=0.01)


def test_values_rise_rightward_and_upward_unless_the_limits_are_reversed():
    line = plot.points([(0, 0), (1, 1)])
    assert np.sign(np.diff(markers(drawn(line)), axis=0)).tolist() == [[1, -1]]
    page = drawn(line, xlim=(2, -1), ylim=(2, -1))
    assert np.sign(np.diff(markers(page), axis=0)).tolist() == [[-1, 1]]


@pytest.mark.parametrize("options", [{}, {"xlim": (-9, 9), "ylim": (-1, 4)}, {"axes": False}])
def test_equal_axes_have_one_scale(options):
    origin, corner = markers(drawn(plot.points([(0, 0), (6, 3)]), equal=True, **options))
    assert_allclose(*(corner - origin) / (6, -3), rtol=2e-3)


def test_limits_hide_points_and_keep_the_course_of_a_line_from_far_away():
    far = plot.curve([-1e5, 1e9], [-2e5, 2e9])
    page = drawn(far, plot.points([(1, 1), (9, 1)], names="ab"), xlim=(-4, 4), ylim=(-4, 4))
    assert_allclose(read(page, markers(page)), [(1, 1)], atol=0.01)
    assert {"a", "b"} & set(page.itertext()) == {"a"}
    x, y = read(page, runs(found(page, "plot", "path")[0])[0]).T
    assert_allclose(np.interp([-2, 0, 2], x, y), [-4, 0, 4], atol=0.02)


@pytest.mark.parametrize("filled", [False, True])
def test_a_contour_follows_its_level(filled):
    def height(at):
        return np.hypot(at[:, 0] - 1, 2 * at[:, 1] + 1)

    page = drawn(plot.contours(height, (-3, 4), (-2, 3), filled=filled))
    lines = [read(page, run) for path in found(page, "plot", "path") for run in runs(path)]
    inside = [line[(abs(line - 0.5) < (3.49, 2.49)).all(axis=1)] for line in lines]
    levels = [height(line) for line in inside if len(line)]
    assert len({round(level[0]) for level in levels}) >= 6
    for level in levels:
        assert_allclose(level, round(level[0]), atol=0.02)


def test_arrows_stop_at_the_edges_of_boxes():
    at = [(0, 0), (3, 1)]
    page = drawn(plot.boxes(at, ["a long name", "two\nlines"]), plot.arrows(*at), axes=False)
    ends = [runs(path)[0][0] for path in found(page, "arrows", "path")]
    for end, box in zip(ends, found(page, "whole", "rect"), strict=True):
        corner, size = np.reshape(
            [float(box.get(n)) for n in ("x", "y", "width", "height")], (2, 2)
        )
        assert 0 <= (abs(end - corner - size / 2) - size / 2).max() < 2
    assert page.get("viewBox") == "0 0 620 320"


def test_bars_rise_from_zero_over_their_names():
    page = drawn(plot.bars([3, -1], ["first"]))
    names, (values, at) = found(page, "x", "text"), ticks(page, 1)
    assert [name.text for name in names] == ["first", "2"]
    for bar, name, height in zip(runs(found(page, "plot", "path")[0]), names, (3, -1), strict=True):
        assert_allclose(bar[:, 0].mean(), middle(name)[0], atol=0.1)
        assert_allclose(np.polyval(np.polyfit(at, values, 1), bar[1:3, 1]), (height, 0), atol=0.01)


def test_a_cell_lies_in_its_row_and_column():
    page = drawn(plot.heatmap([[1, 2, 3], [4, 5, -6]], "ab", "xyz"))
    at = {text.text: middle(text) for text in page.iterfind(".//{*}text")}
    assert_allclose(at["−6"], (at["z"][0], at["b"][1]), atol=0.1)
    assert at["a"][1] < at["b"][1]
    colours = {path.get("d"): path.get("stroke") for path in found(page, "plot", "path")}
    assert colours["M2 1h1"] == "#d6604d"


@pytest.mark.parametrize(
    ("label", "shown"),
    [
        ("<script>", "<script>"),
        ("]]>&lt;\"'", "]]>&lt;\"'"),
        ("$x$ %s {0}", "$x$ %s {0}"),
        ("a\x00\x1b\ufffe\u202eb", "a����b"),
    ],
)
def test_labels_stay_text(label, shown):
    def page(text):
        layers = [plot.points([(0, 0)], text, [text]), plot.boxes([(1, 1)], [text])]
        return drawn(*layers, plot.heatmap(np.eye(2), [text], [text]), title=text, x=text, y=text)

    assert list(page(label).itertext()).count(shown) == 8
    assert [each.tag for each in page(label).iter()] == [each.tag for each in page("a").iter()]


def any_figure(rng):
    pool = [0, 1, -1, 5e-324, 1e-99, 1e-9, 1 + 1e-12, 1 + 2e-9, 3, 1e15, -1e15, 1e15 - 1]
    pool = rng.sample(pool, rng.randint(1, 4))

    def numbers(count):
        return [rng.choice(pool) for _ in range(count)]

    def text():
        return "".join(rng.choices("W漢 i\n\r<&\x00\u0301", k=rng.choice([0, 1, 5, 100])))

    def layer(kind):
        width = 4 if kind == "arrows" else 2
        values = [numbers(width) for _ in range(rng.randint(1 + (kind in "contours shading"), 4))]
        names = [text() for _ in range(rng.randint(0, 5))]
        words = {"label": text(), "names": names, "row_names": names[1:]}
        return {"kind": kind, "values": values, "extent": numbers(4), **words}

    fields = {name: text() for name in ("title", "x", "y")}
    fields |= {name: rng.random() < 0.6 for name in ("equal", "axes")}
    fields |= {name: numbers(rng.choice([0, 2])) for name in ("xlim", "ylim")}
    layers = [layer(kind) for kind in rng.choices(KINDS.split(), k=rng.choice([1, 1, 2, 3, 20]))]
    return msgspec.convert({"alt": "alt", "layers": layers, **fields}, Figure)


def test_any_admitted_figure_is_well_formed():
    for seed in range(300):
        for element in fromstring(svg(any_figure(random.Random(seed)))).iter():
            assert not re.search("nan|inf", " ".join(element.attrib.values())), seed
            assert float(element.get("width", 0)) >= 0 <= float(element.get("font-size", 0)), seed


@pytest.mark.parametrize("kind", ["contours", "shading", "heatmap"])
def test_the_roughest_and_largest_grid_is_bounded(kind):
    values = np.indices((100, 200)).sum(axis=0) % 2
    layer = Layer(kind, tuple(map(tuple, values.tolist())), extent=(0, 1, 0, 1))
    assert len(svg(Figure("alt", (layer,)))) < 1_000_000
