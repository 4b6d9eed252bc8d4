"""What the columns of a search log are, going by the names that the usual tools give them."""

import re
from collections.abc import Sequence

from lecture08.search.space import is_number

Column = Sequence[object]

KNOB = re.compile(
    r"(params?[_./]|config[/._]|hparams?[/._]|hp[/._]|hyperparameters[/.])(?P<name>.+)", re.I | re.S
)
SKLEARN_SCORE = re.compile(r"mean_test_(?P<metric>.+)", re.I)
OPTUNA_SCORE = re.compile(r"value|values_.+", re.I)
HIGHER = "acc accuracy f1 fscore auc auroc aupr ap map precision recall r2 reward iou miou dice"
HIGHER += " bleu rouge mcc kappa ndcg mrr psnr ssim score"
LOWER = "loss logloss error err mse rmse mae mape rmsle nll perplexity ppl wer cer brier fid regret"
EITHER = "value metric objective result fitness target"
SETTINGS = "weight weights scale coef lambda alpha threshold tol patience size batch steps epochs"
SETTINGS += " fraction ratio split smoothing margin"
NOT_SCORES = "std stderr sem var rank time"
SPLITS = {
    "validation": "val valid validation dev cv eval oof",
    "test": "test testing",
    "train": "train training",
}
BOOKKEEPING = re.compile(
    r"|unnamed \d+|index|number|n|no|row|trial|run|name|(run|trial|job) (name|number)"
    r"|(\w+ )*(id|uuid|uri)|state|status|done|notes?|tags( .*)?|user|source (name|type)"
    r"|created|updated|sweep|hostname|pid|logdir|node ip|params|commit|description"
    r"|(\w+ )*(time|timestamp|date|datetime|duration|runtime|seconds|elapsed)( \w+)*"
    r"|(user|system) attrs .*|metrics .*|checkpoint.*|experiment.*|wandb.*"
    r"|rank|(best )?epoch|step|training iteration|iterations since restore|iter|n resources|rung"
)
REPEAT = re.compile(r"(\w+ )?seed|random state|repeat|repetition|replicate|fold")
SUMMARY = re.compile(r"((grand )?totals?|sum|average|合计|总计|平均值?):?", re.I)
LENGTH = re.compile(r"training iteration|epoch|step")
PARTS = {"data": r"data ?set|data|task", "model": r"model|algorithm|arch|architecture"}
STATES = {
    "pruned": "pruned",
    "failed": "fail failed crashed killed error errored diverged",
    "unfinished": "running waiting pending scheduled paused",
}


def words_of(name: str) -> list[str]:
    """["val", "acc"] for val_acc, valAcc and "Val Acc"."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def spelled(name: str) -> str:
    return " ".join(words_of(name))


def has(name: str, vocabulary: str) -> bool:
    return not set(words_of(name)).isdisjoint(vocabulary.split())


def is_usual(name: str) -> bool:
    """Whether a cell looks like the name of one of a log's columns."""
    short = len(name) < 80 and len(words_of(name)) < 7
    return short and bool(KNOB.match(name) or has(name, f"{HIGHER} {LOWER} {EITHER}"))


def is_numeric(column: Column) -> bool:
    given = [value for value in column if value is not None]
    numbers = [v for v in given if isinstance(v, int | float) and not isinstance(v, bool)]
    return 2 * len(numbers) > len(given)


def split_of(name: str) -> str:
    """What a score was taken on: "validation", "test", "train", or "" if it does not say."""
    if SKLEARN_SCORE.fullmatch(name):  # scikit-learn calls its validation folds "test"
        return "validation"
    return next((split for split, words in SPLITS.items() if has(name, words)), "")


def is_score(name: str, column: Column) -> bool:
    if KNOB.match(name) or re.match(r"(user|system)_attrs|split\d+_|fold_?\d+", name, re.I):
        return False
    empty = all(value is None for value in column)
    if has(name, f"{SETTINGS} {NOT_SCORES}") or not (empty or is_numeric(column)):
        return False
    if spelled(name) == "precision" and all(v in (16, 32, 64, None) for v in column):  # of floats
        return False
    return bool(
        has(name, f"{HIGHER} {LOWER} {EITHER}") or OPTUNA_SCORE.fullmatch(name) or split_of(name)
    )


def direction_of(name: str) -> str | None:
    if SKLEARN_SCORE.fullmatch(name) or has(name, "neg negative"):
        return "maximize"
    return "minimize" if has(name, LOWER) else "maximize" if has(name, HIGHER) else None


def is_knob(name: str, column: Column) -> bool:
    """For a log whose hyperparameters have no prefix."""
    if BOOKKEEPING.fullmatch(spelled(name)) or is_score(name, column) or has(name, NOT_SCORES):
        return False
    if re.match(r"(split|fold)_?\d+", name, re.I):
        return False
    given = [value for value in column if value is not None]
    unique_text = (
        len(given) > 8 and not any(map(is_number, given)) and len(set(given)) == len(given)
    )
    return not unique_text


def part_of(name: str) -> str | None:
    """Whether the column says which "data" or which "model" a trial had."""
    for part, names in PARTS.items():
        if re.fullmatch(f"({names})( name| type)?", spelled(name)):
            return part
    return None


def state_of(value: object) -> str | None:
    """Why a trial with this status has no final score, if it has none."""
    return next((state for state, words in STATES.items() if has(str(value), words)), None)
