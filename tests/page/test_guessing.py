"""Guessing, in a browser. Nothing that a student did may be lost."""

import json
import math
import shutil
from itertools import pairwise
from pathlib import Path

from helpers import STORED
from lecture08.files import catalogue
from lecture08.page import html, lessons
from lecture08.page.order import Shot
from lecture08.record import record_of
from page_helpers import IN_A_BROWSER, follow, guess, has_focus, is_in_view, verdict

pytestmark = IN_A_BROWSER


def test_an_empty_guess_reveals_nothing_and_a_question_can_be_tried_again(visit):
    page = visit("en", "#lesson-02")
    step = page.locator("#q-02-where")
    step.locator(".submit").click()
    assert is_in_view(step.locator(".nudge")) and has_focus(step.locator("[type=range]"))
    assert not step.locator(".observation:visible").count()

    guess(page, "q-02-where", "101")
    assert step.locator(".nudge").inner_text() == "Guess a number from 0 to 100."

    step.locator("[type=range]").press("Home")
    step.locator("[type=range]").press("End")
    step.locator(".submit").click()
    assert has_focus(step.locator(".outcome")) and is_in_view(step.locator(".outcome"))
    assert is_in_view(step.locator(".observation").first)
    said = " ".join(step.locator(".guess").inner_text().split())
    assert "uniform draws is good? You guessed 100%. The result is 10%." in said

    step.locator(".again").click()
    assert has_focus(step.locator("[type=range]")) and is_in_view(step.locator(".guess"))
    assert not page.locator(".observation:visible").count()
    assert step.locator("[type=number]").input_value() == "100"
    guess(page, "q-02-where", "10")
    assert verdict(page, "q-02-where") == "You guessed 10%."


def test_a_guess_survives_a_reload_even_before_it_is_submitted(visit):
    page = visit("en", "#lesson-02")
    guess(page, "q-02-where", "20")
    page.fill("#q-02-how_many [type=range]", "42")
    page.reload()
    assert verdict(page, "q-02-where") == "You guessed 20%."
    inputs = page.locator("#q-02-how_many input").all()
    assert [each.input_value() for each in inputs] == ["42", "42"]
    assert not page.is_visible("#q-02-how_many .answer")


def test_two_tabs_keep_each_others_guesses(visit):
    first = visit("en", "#lesson-02")
    second = visit("en", "#lesson-07", beside=first)
    guess(first, "q-02-where", "20")
    guess(second, "q-07-where_next", "0.5")
    guess(first, "q-02-how_many", "7")
    second.wait_for_selector("#q-02-how_many.open", state="attached")
    for page in (second, visit("en", beside=first)):
        said = [verdict(page, f"q-{id}") for id in ("02-where", "02-how_many", "07-where_next")]
        assert said == ["You guessed 20%.", "You guessed 7.", "You guessed 0.5."]


def test_showing_all_can_be_undone_and_clearing_asks_first(visit):
    page = visit("en", "#lesson-02")
    guess(page, "q-02-where", "20")
    page.click("#lesson-02 .show-all")
    heading = page.locator("#q-02-how_many h3")
    assert page.is_visible(".current .takeaway") and has_focus(heading) and is_in_view(heading)
    page.click("#hide-all")
    assert page.locator(".guessable.open").count() == 1 and has_focus(page.locator(".current h2"))

    follow(page, "#top a")
    page.click("#clear")
    page.keyboard.press("Enter")  # the focus is on the answer that loses nothing
    assert verdict(page, "q-02-where") and has_focus(page.locator("#clear"))
    page.click("#clear")
    page.click("#confirmed")
    assert has_focus(page.locator("#clear"))
    page.reload()
    assert not page.locator(".guessable.open").count()


def test_the_quiz_gives_its_feedback(visit, records):
    page = visit("all", "#lesson-02")
    page.click("#q-02-where .give-up")
    page.click("#q-02-how_many .give-up")
    for number, question in enumerate(records["02"]["quiz"], start=1):
        item, first = f"quiz-02-{number}", question["choices"][0]
        assert first["feedback"] not in page.inner_text(f"#{item}")
        guess(page, item, "1")
        assert first["feedback"] in page.inner_text(f"#{item}")
        assert verdict(page, item).startswith("✓" if first["right"] else "✗")


def side(gap, above, below, tie="tie"):
    if gap["low"] > 0:
        return above
    return below if gap["high"] < 0 else tie


def larger(values, tie, margin=0):
    (first, a), (second, b) = values.items()
    if abs(a - b) <= margin:
        return tie
    return first if a > b else second


def yes_if(holds):
    return "yes" if holds else "no"


def trials_needed(chance, hit):
    return math.ceil(math.log(1 - chance) / math.log(1 - hit))


def right_answers(records):
    """Worked out from each run's numbers, without the chapters' [guesses] tables."""
    results = {number: record["results"] for number, record in records.items()}
    knobs = {number: record["knobs"] for number, record in records.items()}
    answers = {}

    def duel(grid, random):
        return larger({"grid": grid, "random": random}, "tie", margin=0.005)

    r = results["00"]
    errors = [each["validation"] for each in r["shown"]]
    answers["00"] = dict(
        which_curve=["lowest", "middle", "highest"][errors.index(min(errors))],
        best_degree=min(r["curve"], key=lambda row: row["validation"])["degree"],
        tested=r["by_training"]["test"] / r["by_validation"]["test"],
    )
    r = results["01"]
    falls = [a["grid_best"] - b["grid_best"] for a, b in pairwise(r["curve"])]
    answers["01"] = dict(
        one_budget=duel(r["budgets"][0]["grid_best"], r["budgets"][0]["random_expected"]),
        who_wins=duel(r["budgets"][-1]["grid_best"], r["budgets"][-1]["random_expected"]),
        any_peak=duel(r["one_axis"][-1]["grid"], r["one_axis"][-1]["random"]),
        more_budget=yes_if(max(falls) < 0.005),
        idle_knobs="grid" if r["starving"][-1]["grid"] < r["starving"][0]["grid"] else "neither",
        how_many=trials_needed(knobs["01"]["chance"], knobs["01"]["top"]),
    )
    k = knobs["02"]
    hit = (k["good"][1] - k["good"][0]) / (k["high"] - k["low"])
    answers["02"] = dict(where=100 * hit, how_many=trials_needed(k["chance"], hit))
    r = results["03"]
    answers["03"] = dict(
        which_search=side(r["retrained"]["gap"], "random", "grid"),
        which_knob=max(r["matters"], key=r["importance"].get, default="unclear"),
        fair_question=side(r["fair"]["gap"], "random", "grid"),
        what_next="more_data" if r["more_data"] else ("finer", "wider"),
    )
    r = results["04"]
    answers["04"] = dict(
        in_theory=100 * max(row["exact"] for row in r["theory"]),
        trained=side(r["why"]["real"], "yes", "no", "unclear"),
        cure=side(r["cure"]["untouched"], "no", "no", "yes"),
    )
    r = results["05"]
    [rate] = [effect for effect in r["noise"]["effects"] if effect["axis"] == "lr"]
    worst_rates = "small_rates" if rate["worst"] < rate["best"] else "large_rates"
    winners = {(each["width"], each["lr"]) for each in r["noise"]["seed_winners"]}
    lines, network = r["interpolation_mse"]["test"], r["retrained"]["grid"]["test_mse"]
    answers["05"] = dict(
        worst_rates=worst_rates if rate["matters"] else "unclear",
        signal=yes_if(len(winners) == 1),
        any_good="worse" if network > lines else "better",
        which_cell=r["winners"]["grid"]["width"],
        fresh_seeds=yes_if(any(each["ratio"]["high"] < 1 for each in r["retrained"].values())),
    )
    r = results["06"]
    answers["06"] = dict(
        keeps_best=yes_if(r["winners"]["halving"]["dev"] >= r["hindsight"]["dev"]),
        stopping_cost=100 * (r["replay"]["finishing_all"] - r["replay"]["halving"]),
        many_runs=side(r["replay"]["gap"], "halving", "random"),
        fails=100 * r["replay"]["best_cut"]["value"],
        one_run=larger({name: each["test"] for name, each in r["winners"].items()}, "level"),
        cautious=len(r["brackets"]),
    )
    r = results["07"]
    is_lower = r["median_regret"]["bayesian"] < r["median_regret"]["random"]
    answers["07"] = dict(
        where_next=r["steps"][0]["x"],
        finds_bottom=yes_if(r["walk_found"]),
        does_it_pay=("lower" if is_lower else "higher", "tie"),
    )
    coins, signal = results["08"]["coin_flips"][-1], results["08"]["real_signal"][-1]
    off = {name: abs(signal[name] - signal["truth"]) for name in ("tuned", "nested", "bootstrap")}
    answers["08"] = dict(
        best_score=100 * coins["tuned"],
        nested_score=100 * coins["nested"],
        with_signal=("nested" if off["nested"] < off["tuned"] else "own_score", "tie"),
        ask_coin_flips=100 * coins["tuned"],
        price=results["08"]["fits"][-1]["nested"],
        ask_real_signal=(max(off, key=off.get), "tie"),
    )
    r = results["09"]
    changes = {each["change"] for each in r["next_ranges"].values()}
    where_next = "finer" if "narrower" in changes else "same"
    answers["09"] = dict(
        real=yes_if(not r["tied"]),
        how_lucky=100 * r["corrected_interval"]["value"],
        which_knobs=max(r["matters"], key=r["importance"].get, default="unclear"),
        enough={"flat": "yes", "rising": "no"}.get(r["budget_verdict"], "unclear"),
        where_next="wider" if any(e["edge"] for e in r["next_ranges"].values()) else where_next,
        checked=100 * r["held_out"]["winner"]["value"],
    )
    r = results["10"]
    runs = r["shared"]["runs"]
    answers["10"] = dict(
        reseeded=100 * max(max(each) - min(each) for each in runs.values()),
        several_seeds=side(r["shared"]["gap"], "b", "a"),
        each_tuned=side(r["tuned"]["gap"], "b", "a"),
        one_run=larger({name: each[0] for name, each in runs.items()}, "level"),
        which_rates=larger(r["best_lr"], "level"),
    )
    r = results["11"]
    answers["11"] = dict(
        what_to_change=r["curves"][0]["shape"],
        where_next={"low": "below", "high": "above", None: "finer"}[r["rounds"][0]["edge"]],
        beat_defaults=yes_if(r["gap"]["low"] > 0),
        how_baseline=yes_if(r["baseline"]["shape"] == "good"),
    )
    return answers


def check_number(page, item, right):
    """The slider starts away from the result, and reaches it."""
    slider = page.locator(f"#{item} [type=range]")
    decimals = int(page.get_attribute(f"#{item} [type=number]", "data-decimals"))
    assert abs(float(slider.input_value()) - right) > 10**-decimals
    slider.fill(f"{round(right, decimals):g}")  # which fails if that is not one of its positions
    page.click(f"#{item} .submit")
    guessed, result = (page.inner_text(f"#{item} .{part}") for part in ("verdict", "result"))
    assert guessed.split()[-1] == result.split()[-1].replace(",", "")


# Guesses each choice of a question in turn, and returns those that the page calls right.
TRY_EVERY_CHOICE = """item => all("input", item).filter((radio) => {
  one(".again", item).click();
  radio.click();
  one(".submit", item).click();
  return one(".verdict", item).textContent.startsWith("✓");
}).map((radio) => radio.value)"""


def check_choices(page, item, allowed):
    """Some choice is ticked, and none that the numbers do not allow."""
    ticked = page.eval_on_selector(f"#{item}", TRY_EVERY_CHOICE)
    assert ticked and set(ticked) <= set(allowed), (item, ticked)
    shown = page.locator(f"#{item} li:has(.tick:visible) input").all()
    assert [radio.get_attribute("value") for radio in shown] == ticked


def test_in_every_lesson_the_ticked_guess_is_what_the_run_found(visit, records):
    page = visit("all")
    page.evaluate("all('.more').forEach(each => each.open = true)")
    for number, answers in right_answers(records).items():
        page.evaluate(f"goTo('#lesson-{number}')")
        for step in page.locator(f"#lesson-{number} .step").all():
            item = step.get_attribute("id")
            if step.locator("[type=text]").count():
                step.locator(".give-up").click()
                continue
            right = answers.pop(item.removeprefix(f"q-{number}-"))
            if isinstance(right, int | float):
                check_number(page, item, right)
            else:
                check_choices(page, item, [right] if isinstance(right, str) else right)
        assert answers == {}


def test_the_guesses_of_the_page_of_8488681_are_kept(visit, records):
    # Today's page is a lecturer's, who has reworded a label and replaced an exercise.
    script = Path(shutil.copy(catalogue.script("07"), "."))
    Path("07.toml").write_text(
        'choice_lower.en = "The clever one"\n'
        'exercises = [{question = "Mine?", answer = "Yes.", replaces = 2}]'
    )
    course = [
        lessons.lesson_of("07", Shot(record_of(script, "--quick"), {}), [], "en", script=script),
        lessons.lesson_of("09", Shot(records["09"], {}), [], "en"),
    ]
    Path("new.html").write_text(html.page(course, "en"), "utf-8")
    page = visit(Path("new.html"))
    storage = json.loads((STORED / "8488681" / "storage.json").read_bytes())
    page.evaluate("stored => Object.assign(localStorage, stored) && null", storage)
    page.reload()
    assert verdict(page, "q-07-where_next") == "You guessed 0.40."
    assert verdict(page, "q-09-how_lucky") == "You guessed 85.0%."
    assert verdict(page, "q-07-does_it_pay")[2:].startswith("You guessed “The clever one”")
    assert "“svc__gamma”" in verdict(page, "q-09-which_knobs")
    assert page.locator("#q-09-real.open").count() == 1
    said = page.locator("#lesson-07 .exercises .verdict").all_text_contents()
    assert said == ["You guessed Yes.", "", "You guessed <b>random</b>."]

    page.click("#clear")
    page.click("#confirmed")
    page.reload()
    assert not page.locator(".guessable.open").count()
