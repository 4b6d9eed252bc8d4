"""What the columns of a search log are, going by the names that the usual tools give them."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

Column = Sequence[object]

KNOB = re.compile(
    r"(params?[_./]|config[/._]|hparams?[/._]|hp[/._]|hyperparameters[/.])(?P<name>.+)", re.I | re.S
)
SKLEARN_SCORE = re.compile(r"mean_test_(?P<metric>.+)", re.I)
OPTUNA_SCORE = re.compile(r"value|values?_.+", re.I)
FOLD = re.compile(r"(?P<before>.*?(?:split|fold)[_ ]?)(?P<number>\d{1,6})(?P<after>\D.*)?", re.I)
HIGHER = "acc accuracy f1 fscore auc auroc aupr ap map precision recall r2 rsq reward iou miou dice"
HIGHER += " bleu rouge mcc kappa ndcg mrr psnr ssim score auprc prauc aucpr rocauc sensitivity"
HIGHER += " specificity jaccard"
SHARES = "acc accuracy f1 fscore auc auroc aupr auprc ap map precision recall iou miou dice"
LOWER = "loss logloss error err mse rmse mae mape rmsle nll perplexity ppl wer cer brier fid regret"
EITHER = "value metric objective result fitness target"
SETTINGS = "weight weights scale coef lambda alpha threshold tol patience size batch steps epochs"
SETTINGS += " fraction ratio split smoothing margin"
NOT_SCORES = "std stderr sem var rank time"
# A name made only of these words is a setting, wherever its column stands.
USUAL_KNOBS = """lr learning rate init eta batch size bs hidden dim dims units neurons width depth
layer layers n num max min leaf leaves samples split estimators dropout drop p momentum weight decay
wd l1 l2 reg lambda alpha beta gamma c kernel degree penalty solver optimizer optimiser opt act
activation scheduler warmup steps epochs heads embedding emb filters channels temperature k
neighbors subsample colsample bytree features criterion model arch architecture dataset algorithm
label smoothing patience ratio eps epsilon clip"""
SPLITS = {
    "validation": "val valid validation dev cv eval oof",
    "test": "test testing",
    "train": "train training",
}
IDENTIFIER = re.compile(
    r"trial|run|name|experiment|(run|trial|job|experiment) (name|number|index)|(\w+ )*(id|uuid)"
)
BOOKKEEPING = re.compile(
    rf"{IDENTIFIER.pattern}|unnamed \d+|index|idx|i|number|n|no|row||(\w+ )*uri"
    r"|(\w+ )?(state|status)|done|tags( .*)?|user|source (name|type)"
    r"|created|updated|sweep|hostname|pid|logdir|node ip|params|commit"
    r"|(\w+ )*(time|timestamp|date|datetime|duration|runtime|seconds|elapsed)( \w+)*"
    r"|(user|system) attrs .*|metrics .*|checkpoint.*|experiment.*|wandb.*|tuner .*"
    r"|arm name|generation (method|node)|is feasible"
    r"|rank|(best )?(epoch|ep)|step|training iteration|iterations since restore|iter"
    r"|n resources|rung"
)
NOTE = re.compile(r"(\w+ )*(notes?|comments?|remarks?|description|path|dir|folder|filename|url)")
REPEAT = re.compile(r"(\w+ )?seed|random state|repeat|repetition|replicate|fold")
SUMMARY = re.compile(r"((grand )?totals?|sum|average|合计|总计|平均值?):?", re.I)
LENGTH = re.compile(r"training iteration|epoch|ep|step")
STATE = re.compile(r"((trial|run|job) )?(state|status)")
FINISHED = "complete completed finished done ok success succeeded terminated true"
MEASURED = re.compile(r"(best|final|last) .*|(\w+ )?(params|parameters|flops)( \w+)?")
TIME = re.compile(r"(?!.*(start|end|stamp|std|date|step))(\w+ )*(time|duration|runtime|seconds).*")
PARTS = {"data": r"data ?set|data|task", "model": r"model|algorithm|arch|architecture"}
STATES = {
    "pruned": "pruned",
    "failed": "fail failed crashed killed error errored diverged invalid abandoned oom",
    "unfinished": "running waiting pending scheduled paused candidate staged idle"
    " canceled cancelled interrupted aborted timeout",
}
# Chinese names are put into these words, so that every rule here serves both languages.
GLOSSARY = """验证集:val 验证:val 开发集:dev 测试集:test 测试:test 训练集:train 训练:train
准确率:acc 正确率:acc 准确度:acc 精度:acc 精确率:precision 召回率:recall 得分:score 分数:score
损失:loss 误差:error 错误率:error 困惑度:perplexity 标准差:std 方差:var 排名:rank 指标:metric
序号:number 编号:id 名称:name 实验:experiment 试验:trial 状态:status 失败:failed 运行中:running
用时:time 耗时:time 时间:time 时长:time 日期:date 备注:note 说明:note 路径:path 随机种子:seed
种子:seed 轮次:epoch 训练轮数:epochs 轮数:epochs 迭代次数:steps 学习率:lr 批大小:batch 批量:batch
批次:batch 大小:size 隐藏层:hidden 隐藏单元:hidden 层数:layers 维度:dim 深度:depth 最大:max
丢弃率:dropout 动量:momentum 权重:weight 衰减:decay 系数:coef 阈值:threshold 比例:ratio
优化器:optimizer 激活函数:activation 模型:model 算法:algorithm 数据集:dataset
平均:mean 完成:done 成功:done 中断:interrupted 未完成:running 参数量:params"""
CHINESE = dict(pair.split(":") for pair in GLOSSARY.split())
TERM = re.compile("|".join(sorted(CHINESE, key=len, reverse=True)))


def as_written(name: str) -> list[str]:
    """["val", "acc"] for val_acc, valAcc and "Val Acc"."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


@lru_cache(maxsize=4096)
def words_of(name: str) -> list[str]:
    """The same, and also for 验证准确率."""
    plain = unicodedata.normalize("NFKC", name)
    return as_written(TERM.sub(lambda term: f" {CHINESE[term[0]]} ", plain))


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
    # scikit-learn calls its validation folds "test", and other tools pass its name on.
    if SKLEARN_SCORE.fullmatch(name) or spelled(name).endswith("mean test score"):
        return "validation"
    return next((split for split, words in SPLITS.items() if has(name, words)), "")


def is_score(name: str, column: Column) -> bool:
    if KNOB.match(name) or FOLD.fullmatch(name) or re.match(r"(user|system)_attrs", name):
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


def is_usual_knob(name: str) -> bool:
    """Also a bare letter, as in x or x2."""
    words = [word.rstrip("0123456789") for word in words_of(name)]
    return len(name.rstrip("0123456789_")) == 1 or set(words) <= {"", *USUAL_KNOBS.split()}


def is_bookkeeping(name: str) -> bool:
    """tidymodels begins such names with a full stop."""
    listed = BOOKKEEPING.fullmatch(spelled(name)) or REPEAT.fullmatch(spelled(name))
    return bool(listed or name.startswith(".") or FOLD.fullmatch(name) or has(name, NOT_SCORES))


def short_name(column: str) -> str:
    """A hyperparameter as its own code calls it."""
    prefixed = KNOB.match(column)
    return prefixed["name"] if prefixed else column


def part_of(name: str) -> str | None:
    """Whether the column says which "data" or which "model" a trial had."""
    for part, names in PARTS.items():
        if re.fullmatch(f"({names})( name| type)?", spelled(name)):
            return part
    return None


def state_of(value: object) -> str | None:
    """Why a trial with this status has no final score, if it has none."""
    if "STOPPED" in str(value):  # a tool's word. People write "stopped early" of a finished run
        return "pruned"
    return next((state for state, words in STATES.items() if has(str(value), words)), None)
