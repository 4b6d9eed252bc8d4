"""What each of lesson 08's estimates costs, counted in models fitted."""

from typing import Any, TypedDict

from lecture08.chapters.nested.knobs import Knobs
from lecture08.script import Function, Script

import numpy as np


class Fits(TypedDict):
    """How many models each estimate fits for one size of search, the final model included."""

    configs: int
    tuned: int
    nested: int
    bootstrap: int
    counted: bool  # False if the script's fits could not be counted, so these come from theory


def fits_in_theory(configs: int, folds: int) -> Fits:
    """What the textbook's methods cost. The bootstrap adds no fit to those of tuning."""
    tuning = configs * folds + 1  # The last one is the winner's, on all the rows.
    nested = tuning + folds * tuning
    return Fits(configs=configs, tuned=tuning, nested=nested, bootstrap=tuning, counted=False)


def count_fits(script: Script, knobs: Knobs, configs: int) -> Fits:
    """Count the script's own fits in a search of this size, or else fall back on theory.

    One data set is run three times: without `nested` and `bootstrap`, and then with each alone.
    """
    one_search = knobs.but(configs=(configs,), informative=1, bootstraps=10)
    nearest_mean = script.namespace.get("nearest_mean")

    def fits_without(one_data_set: Function, *skipped_functions: str) -> int:
        fits = 0

        def counting_fit(configs: np.ndarray, *arguments: Any, **options: Any) -> Any:
            nonlocal fits
            assert nearest_mean
            fits += len(np.atleast_2d(configs))  # One call fits a model for each configuration.
            return nearest_mean(configs, *arguments, **options)

        def any_score(*arguments: Any, **options: Any) -> float:
            return 0.5

        stand_ins = dict.fromkeys(skipped_functions, any_score)
        with script.replaced(nearest_mean=counting_fit, **stand_ins):
            signal = 1
            one_data_set(one_search, signal, np.random.default_rng(0))
        return fits

    def count_all_three(one_data_set: Function) -> Fits:
        return Fits(
            configs=configs,
            tuned=fits_without(one_data_set, "nested", "bootstrap"),
            nested=fits_without(one_data_set, "bootstrap"),
            bootstrap=fits_without(one_data_set, "nested"),
            counted=True,
        )

    counts = script.probe("one_data_set(knobs, signal, rng)", count_all_three)
    # If the script has renamed `nested`, the stand-in did not skip it, and the counts are wrong.
    if counts and counts["tuned"] > 0 and "nested" in script.namespace:
        return counts
    return fits_in_theory(configs, knobs.folds)
