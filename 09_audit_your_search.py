"""A search names a winner and stops. Is it real, how much is luck, and where should you look next?

This is a whole search as you might write it for a term project: a pipeline, ranges on a log scale,
cross-validation, and a test set for the end. The model is a support vector classifier (SVC). The
report then audits the table of trials, which means that it puts five questions to them, and checks
the audit on the test set. In a project of your own, the audit takes two lines:

    from lecture08.audit import audit
    audit(search)    # also takes an Optuna study, a data frame or a list of dicts

    python 09_audit_your_search.py
    python 09_audit_your_search.py --log trials.csv    # audit a log of your own instead

The test of the winner is from Nadeau and Bengio, "Inference for the Generalization Error" (2003).
"""

from dataclasses import dataclass

from lecture08.chapters import own_search as chapter
from lecture08.chapters.own_search import Experiment
from lecture08.show.progress import track

import numpy as np
from scipy.stats import loguniform
from sklearn.datasets import load_breast_cancer
from sklearn.model_selection import RandomizedSearchCV, StratifiedKFold, train_test_split
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC


@dataclass(frozen=True)
class Knobs(chapter.Knobs):
    """Edit these, or give them as flags. --help also lists the shared ones, such as --seed."""

    trials: int = 60  # random configurations
    folds: int = 5  # of the cross-validation that scores each
    rows: int = 100  # examples that the search may use; the rest of the 569 are the test set
    c_range: tuple[float, float] = (1e-2, 1e3)  # C: how hard the model tries to fit every example
    gamma_range: tuple[float, float] = (1e-5, 1.0)  # gamma: how sharply its boundary may bend


def make_model() -> Pipeline:
    """Scaling is a step of the model, so each fold learns it from its own training part only."""
    return Pipeline([("scale", StandardScaler()), ("svc", SVC())])


def log_scale(low: float, high: float) -> object:
    """What to draw from. A range whose ends are equal holds the hyperparameter fixed."""
    return loguniform(low, high) if low < high else [low]


def random_search(knobs: Knobs, x: np.ndarray, y: np.ndarray) -> RandomizedSearchCV:
    """Random search, with cross-validation in place of one validation set."""
    space = {  # "svc__C" means the C of the pipeline's step called "svc"
        "svc__C": log_scale(*knobs.c_range),
        "svc__gamma": log_scale(*knobs.gamma_range),
        "svc__class_weight": [None, "balanced"],  # a list is drawn from evenly
    }
    folds = StratifiedKFold(knobs.folds, shuffle=True, random_state=knobs.seed)
    search = RandomizedSearchCV(
        make_model(), space, n_iter=knobs.trials, cv=folds, random_state=knobs.seed
    )
    return search.fit(x, y)  # search.cv_results_ then holds every trial's score on every fold


def experiment(knobs: Knobs) -> Experiment:
    x, y = load_breast_cancer(return_X_y=True)  # 30 measurements of a tumour: is it benign?
    search_x, test_x, search_y, test_y = train_test_split(
        x, y, train_size=knobs.rows, stratify=y, random_state=knobs.seed
    )
    search = random_search(knobs, search_x, search_y)

    # A project would end here, with audit(search) and search.score(test_x, test_y).
    # We test every trial, but only to check the audit. Nothing is chosen by these scores.
    test_scores = []
    for config in track(search.cv_results_["params"], knobs.lang):  # track shows a progress bar
        model = make_model()
        model.set_params(**config)
        model.fit(search_x, search_y)
        test_scores.append(model.score(test_x, test_y))
    return Experiment(search, test_scores, held_out_rows=len(test_y))


if __name__ == "__main__":  # the chapter reads the flags, runs the experiment, and reports on it
    chapter.present(Knobs, experiment)
