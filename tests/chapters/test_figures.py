"""Each figure plots the numbers in the JSON file, under the right label."""

from helpers import NUMBERS, lines_of
from lecture08.show.plotting import ANSWER, hide_answers

import numpy as np
import pytest
from matplotlib.text import Text
from pytest import approx

pytestmark = pytest.mark.usefixtures("shared_cache")


def column(rows, key):
    return [row[key] for row in rows]


def test_00(lesson):
    r = lesson("00")["results"]
    lines = lines_of(lesson.figures["errors"].axes[0])
    for label, key in (("training error", "train"), ("validation error", "validation")):
        assert lines[label] == [(column(r["curve"], "degree"), column(r["curve"], key))]
    labels = {ax.get_title(): ax.texts[0].get_text() for ax in lesson.figures["fits"].axes}
    assert [text.partition("\n")[2] for text in labels.values()] == [
        "underfitting",
        "",
        "overfitting",
    ]
    assert list(labels) == ["Degree 1", "Degree 4", "Degree 14"]
    heights = [bar.get_height() for bar in lesson.figures["test"].axes[0].patches]
    assert heights[1::2] == [r["by_training"]["test"], r["by_validation"]["test"]]


def test_01(lesson):
    r = lesson("01", "--quick")["results"]
    (left, right), curve = lesson.figures["budget"].axes, r["curve"]
    assert lines_of(left)["Grid"] == [(column(curve, "n"), column(curve, "grid_best"))]
    assert lines_of(right)["64 trials"][0][0] == approx(np.linspace(0.1, 0.9, 8))
    starving = lines_of(lesson.figures["starving"].axes[0])
    for method in ("grid", "random"):
        assert starving[method.title()][0][1] == column(r["starving"], method)
    grid, random = (ax.texts[0].get_text() for ax in lesson.figures["points"].axes)
    assert grid == f"3 values of x, best score {r['budgets'][0]['grid_best']:.2f}"
    assert random.startswith("9 values of x")  # in a run that is near the average:
    assert float(random.split()[-1]) == approx(r["budgets"][0]["random_expected"], abs=0.05)
    [(trials, chances)] = lines_of(lesson.figures["chance"].axes[0])["Random"]
    assert chances[trials.index(58)] < 0.95 < chances[trials.index(59)]


def test_02(lesson):
    lesson("02")
    [ax] = lesson.figures["samples"].axes
    (uniform, _), (log, _) = (lines_of(ax)[name][0] for name in ("Uniform", "Log-uniform"))
    assert np.median(uniform) == approx(0.5, abs=0.15) and 3e-4 < np.median(log) < 3e-2
    assert [text.get_text()[:3] for text in ax.texts[1:]] == ["10%", "40%"]


@pytest.mark.slow
def test_03(lesson):
    r = lesson("03", "--quick --budget 5")["results"]
    (choose, judge), panels = lesson.figures["progress"].axes, lesson.figures["knobs"].axes
    assert [ax.get_xscale() for ax in panels] == ["log", "log", "linear", "log"]
    for method in ("grid", "random"):
        own = [trial for trial in r["trials"] if trial["method"] == method]
        assert lines_of(choose)[method.title()][0][1] == column(own, "dev")
        assert lines_of(judge)[method.title()][0][1] == r["retrained"][method]
    circled = [line.get_ydata()[0] for line in choose.lines if line.get_markersize() > 20]
    assert circled == column(r["winners"].values(), "dev")
    for ax, name in zip(panels, ("lr", "hidden", "dropout", "weight_decay"), strict=True):
        assert lines_of(ax)["Random"] == [(column(own, name), column(own, "dev"))]
    sweep, fair = lines_of(lesson.figures["sweep"].axes[0]), r["fair"]
    assert sweep["validation accuracy"] == [(fair["rates"], list(np.max(fair["dev"], axis=1)))]
    for label, key in (("luckiest grid", "grid_best"), ("unluckiest grid", "grid_worst")):
        tried = [fair["rates"].index(rate) for rate in sweep[label][0][0]]
        dev, test = np.array(fair["dev"])[tried], np.array(fair["test"])[tried]
        assert test[dev == dev.max()].mean() == approx(fair[key])


def test_04(lesson):
    r = lesson("04", "--quick --dev-sizes 50")["results"]

    def mean_of(figure, label):
        return lines_of(lesson.figures[figure].axes[0])[label][0][0][0]

    assert mean_of("theory", "any one model") == 0.8
    assert mean_of("theory", "the winner among 1,000") == approx(0.958, abs=5e-4)
    assert mean_of("practice", "the winner among 32") == approx(100 * r["why"]["real"]["value"])
    assert mean_of("cure", "on the test set") == approx(100 * r["cure"]["untouched"]["value"])


def test_05(lesson):
    r = lesson("05", "--quick")["results"]
    cells = {(t["width"], t["lr"]): t for t in r["trials"] if t["method"] == "grid"}
    rows = [[cells[width, lr] for lr in r["learning_rates"]] for width in r["widths"]]
    dashboard = lesson.figures["dashboard"]
    [board] = [ax for ax in dashboard.axes if ax.images]
    assert np.array(board.images[0].get_array()) ** 2 == approx(
        np.array([column(row, "val_mse") for row in rows])
    )
    (x,), (y,) = board.lines[-1].get_data()
    assert rows[y][x] == r["winners"]["grid"]
    words = [text.get_text() for text in dashboard.findobj(Text)]
    assert not [each for each in words if each.startswith(("Current", "untried", "diverged"))]
    for seed, ax in enumerate(lesson.figures["seeds"].axes[:3]):
        errors = [[cell["val_mse_by_seed"][seed] for cell in row] for row in rows]
        assert ax.images[0].get_array().tolist() == np.sqrt(errors).tolist()
    titles = {"Grid": "grid", "Random": "random", "Finer grid": "zoom"}
    for ax in lesson.figures["searches"].axes[:3]:
        own = [t for t in r["trials"] if t["method"] == titles[ax.get_title()]]
        assert ax.collections[0].get_offsets().tolist() == [[t["lr"], t["width"]] for t in own]
    [(_, misses)] = lines_of(lesson.figures["baseline"].axes[1])["straight lines"]
    assert np.mean(np.square(misses)) == approx(r["interpolation_mse"]["val"])


@pytest.mark.slow
def test_06(lesson):
    found = lesson("06", "--quick")
    r = found["results"]
    trained = lines_of(lesson.figures["curves"].axes[0])["trained by halving"]
    assert sum(len(epochs) for epochs, _ in trained) == r["epochs"]["halving"]
    for (epochs, scores), trial in zip(trained, r["trials"], strict=False):
        assert scores == list(np.maximum.accumulate(trial["curve"])[: len(epochs)])
    budget = lines_of(lesson.figures["budget"].axes[0])
    for method, points in r["replay"]["by_budget"].items():
        assert budget[method.title()] == [tuple(map(list, zip(*points, strict=True)))]
    at_our_budget = {name: dict(line)[63] for name, line in r["replay"]["by_budget"].items()}
    assert at_our_budget["halving"] == r["replay"]["halving"]
    # Random search's line is exact, while its sentence gives the mean of the replays.
    scores = [trial["test"] for trial in r["trials"]]
    standard_error = np.ptp(scores) / 2 / np.sqrt(found["knobs"]["replays"])  # at most
    assert at_our_budget["random"] == approx(r["replay"]["random"], abs=3 * standard_error)


def test_07(lesson):
    r = lesson("07", "--quick")["results"]
    lines = lines_of(lesson.figures["regret"].axes[0])
    for method in ("bayesian", "random"):
        assert lines[method.title()][0][1][-1] == approx(r["median_regret"][method])
    first = lines_of(lesson.figures["next"].axes[0])
    assert first["next trial"][0][0][0] == r["steps"][0]["x"]
    assert min(first["tried"][0][1]) == approx(r["steps"][0]["best"])
    [improvement] = lesson.figures["next"].axes[1].collections
    x, height = improvement.get_paths()[0].vertices.T
    assert height.max() == 1 and x[height.argmax()] == approx(r["steps"][0]["x"], abs=0.02)


def test_08(lesson):
    r = lesson("08", "--quick")["results"]
    labels = {"winner's own score": "tuned", "true accuracy": "truth"}
    for figure, case in (("scores", "coin_flips"), ("signal", "real_signal")):
        lines = lines_of(lesson.figures[figure].axes[0])
        assert lines == {
            label: [(column(r[case], "configs"), column(r[case], key))]
            for label, key in labels.items()
        }
        labels["nested score"] = "nested"  # which the first figure must not give away


@pytest.mark.slow
def test_09(lesson):
    r = lesson("09")["results"]
    top = lines_of(lesson.figures["top"].axes[0])
    assert top["winner"] == [([1], [r["best"]["score"]])]
    [(_, scores)], [(_, tied)] = top["a trial"], top["not ruled out"]
    assert scores[:15] == column(r["top"], "score") and len(scores) == 60
    assert len(tied) == len(r["tied"])
    assert lesson.figures["luck"].axes[0].lines[-1].get_xdata() == [r["corrected"]]
    curve = r["expected_best"]
    assert lines_of(lesson.figures["budget"].axes[0])["best score, on average"] == [
        (column(curve, "n"), column(curve, "value"))
    ]
    scales = {ax.get_xlabel(): ax.get_xscale() for ax in lesson.figures["knobs"].axes}
    assert scales == {"svc__C": "log", "svc__gamma": "log", "svc__class_weight": "linear"}


def test_10(lesson):
    results = lesson("10", "--quick")["results"]
    shared = results["shared"]
    runs = lines_of(lesson.figures["seeds"].axes[0])
    for side in "ab":
        assert runs[side.upper()][0][0] == shared["runs"][side][1:]
    for ax, stages in (
        (lesson.figures["shared_gap"].axes[0], [shared]),
        (lesson.figures["gap"].axes[1], [shared, results["tuned"]]),
    ):
        drawn = [line.get_xdata() for line in ax.lines if line.get_marker() == "|"]
        ends = [[100 * stage["gap"]["low"], 100 * stage["gap"]["high"]] for stage in stages]
        assert np.array(drawn) == approx(np.array(ends))


def test_01_draws_the_surface_when_both_hyperparameters_matter(edited, lesson):
    found = edited("01", "--repeats 10", ("(x - peak)", "(x - y - 0.2)"))
    grid_panel = lesson.figures["points"].axes[0]
    image = grid_panel.images[0].get_array()  # [y, x], in steps of 0.005
    [points] = grid_panel.lines
    under_points = [image[round(200 * y), round(200 * x)] for x, y in points.get_xydata()]
    assert max(under_points) == approx(found["results"]["budgets"][0]["grid_best"])
    assert image[40, 80] > 0.89 > 0.62 > image[80, 40]
    by_budget, profile = lesson.figures["budget"].axes
    marks = [max(line.get_ydata()) for line in profile.lines[1:]]
    assert marks == approx([line.get_ydata()[0] for line in by_budget.lines[2:]])


def shows_something(ax):
    drawn = [*ax.lines, *ax.collections, *ax.patches, *ax.images]
    return any(artist.get_visible() for artist in drawn)


@pytest.mark.slow
@pytest.mark.parametrize("number", NUMBERS)
def test_a_figure_helps_a_guess_and_then_says_its_finding(lesson, number):
    report = lesson(number, "--quick")["report"]
    kinds = "".join(block["kind"][0] for block in report if block["kind"] in ("question", "figure"))
    assert kinds.startswith("fq") and kinds.count("qf") + 1 == kinds.count("f") == len(
        lesson.figures
    )
    method, *others = (b for b in report if b["kind"] == "figure" and not b.get("detail"))
    assert method["id"] == "method" and "finding" not in method
    for block in others:
        figure = lesson.figures[block["id"]]
        [title] = [text for text in figure.texts if text.get_visible()]
        assert title.get_text() == block.get("finding", block["text"])
        assert title.get_window_extent().width < figure.bbox.width
        hide_answers(figure, True)
        answers = figure.findobj(lambda artist: artist.get_gid() == ANSWER)
        assert answers and not any(artist.get_visible() for artist in answers)
        assert [text.get_text() for text in figure.texts if text.get_visible()] == [block["text"]]
        assert any(map(shows_something, figure.axes))
