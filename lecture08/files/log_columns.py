"""What the name of a column in a search log says about it.

Most rules work on the words of a name, so that val_acc, valAcc and 验证准确率 are treated alike. A
vocabulary is a string of such words, with spaces between them.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

Column = Sequence[object]

# Patterns for a name exactly as a tool writes it

# A hyperparameter with its tool's prefix, such as param_C or config/lr.
KNOB = re.compile(
    r"(params?[_./]|config[/._]|hparams?[/._]|hp[/._]|hyperparameters[/.])(?P<name>.+)", re.I | re.S
)
SKLEARN_SCORE = re.compile(r"mean_test_(?P<metric>.+)", re.I)
OPTUNA_SCORE = re.compile(r"value|values?_.+", re.I)
OPTUNA_ATTRIBUTE = re.compile(r"(user|system)_attrs")
# The score on one fold, such as fold0 or split0_test_score.
FOLD = re.compile(r"(?P<before>.*?(?:split|fold)[_ ]?)(?P<number>\d{1,6})(?P<after>\D.*)?", re.I)

# Vocabularies, for `has_word`

HIGHER_IS_BETTER = """acc accuracy f1 fscore auc auroc aupr ap map precision recall r2 rsq reward
iou miou dice bleu rouge mcc kappa ndcg mrr psnr ssim score auprc prauc aucpr rocauc sensitivity
specificity jaccard"""
LOWER_IS_BETTER = """loss logloss error err mse rmse mae mape rmsle nll perplexity ppl wer cer brier
fid regret"""
UNKNOWN_DIRECTION = "value metric objective result fitness target"
SCORE_WORDS = f"{HIGHER_IS_BETTER} {LOWER_IS_BETTER} {UNKNOWN_DIRECTION}"
# These scores lie between 0 and 1, or between 0 and 100 as per cents.
SHARES = "acc accuracy f1 fscore auc auroc aupr auprc ap map precision recall iou miou dice"
# One of these words turns the name of a score into that of a setting, as in loss_weight.
SETTING_WORDS = """weight weights scale coef lambda alpha threshold tol patience size batch steps
epochs fraction ratio split smoothing margin"""
# One of these words turns the name of a score into that of a side result, as in std_test_score.
STATISTIC_WORDS = "std stderr sem var rank time"
# A name that is made only of these words is a usual hyperparameter.
USUAL_KNOBS = """lr learning rate init eta batch size bs hidden dim dims units neurons width depth
layer layers n num max min leaf leaves samples split estimators dropout drop p momentum weight decay
wd l1 l2 reg lambda alpha beta gamma c kernel degree penalty solver optimizer optimiser opt act
activation scheduler warmup steps epochs heads embedding emb filters channels temperature k
neighbors subsample colsample bytree features criterion model arch architecture dataset algorithm
label smoothing patience ratio eps epsilon clip"""
# These words say on which part of the data a score was measured.
SPLITS = {
    "validation": "val valid validation dev cv eval oof",
    "test": "test testing",
    "train": "train training",
}
# In a status cell, these words say that the trial ended well.
FINISHED = "complete completed finished done ok success succeeded terminated true"
# In a status cell, these words say why the trial has no final score.
STATES = {
    "pruned": "pruned",
    "failed": "fail failed crashed killed error errored diverged invalid abandoned oom",
    "unfinished": "running waiting pending scheduled paused candidate staged idle"
    " canceled cancelled interrupted aborted timeout",
}

# Patterns for a name as `spelled` writes it

# The name or the number of a trial.
IDENTIFIER = re.compile(
    r"trial|run|name|experiment|(run|trial|job|experiment) (name|number|index)|(\w+ )*(id|uuid)"
)
# What tools record about a trial besides its settings and its results.
BOOKKEEPING = re.compile(
    rf"{IDENTIFIER.pattern}"
    r"|unnamed \d+|index|idx|i|number|n|no|row"
    r"|"  # an empty name, which pandas gives to its index
    r"|(\w+ )*uri|(\w+ )?(state|status)|done|tags( .*)?|user|source (name|type)"
    r"|created|updated|sweep|hostname|pid|logdir|node ip|params|commit"
    r"|(\w+ )*(time|timestamp|date|datetime|duration|runtime|seconds|elapsed)( \w+)*"
    r"|(user|system) attrs .*|metrics .*|checkpoint.*|experiment.*|wandb.*|tuner .*"
    r"|arm name|generation (method|node)|is feasible"  # Ax
    r"|rank|(best )?(epoch|ep)|step|training iteration|iterations since restore|iter"
    r"|n resources|rung"  # successive halving
)
# Free text about a trial, or the place of its files.
NOTE = re.compile(r"(\w+ )*(notes?|comments?|remarks?|description|path|dir|folder|filename|url)")
# What tells the repeats of one configuration apart.
REPEAT = re.compile(r"(\w+ )?seed|random state|repeat|repetition|replicate|fold")
# How long a trial has trained.
LENGTH = re.compile(r"training iteration|epoch|ep|step")
STATE = re.compile(r"((trial|run|job) )?(state|status)")
# A result whose name may look like that of a setting, such as final_lr or n_params.
MEASURED = re.compile(r"(best|final|last) .*|(\w+ )?(params|parameters|flops)( \w+)?")
# The standard error that the validation set's size gives to a trial's score.
STANDARD_ERROR = re.compile("val stderr")
# How long a trial took. The time at which it started or ended does not match.
TIME = re.compile(r"(?!.*(start|end|stamp|std|date|step))(\w+ )*(time|duration|runtime|seconds).*")
# Which data or which model a trial used.
PARTS = {"data": r"data ?set|data|task", "model": r"model|algorithm|arch|architecture"}

# Chinese terms are translated first, so that every rule here serves both languages.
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
ENGLISH_FOR = dict(pair.split(":") for pair in GLOSSARY.split())
# Longer terms come first, so that 训练轮数 (epochs) is not read as 训练 (train) and 轮数.
CHINESE_TERM = re.compile("|".join(sorted(ENGLISH_FOR, key=len, reverse=True)))

# A cell that is longer than this is text, and not the name of a column.
MAX_NAME_CHARACTERS = 79
MAX_NAME_WORDS = 6


def split_words(name: str) -> list[str]:
    """Split a name into lower-case words: val_acc, valAcc and "Val Acc" give ["val", "acc"]."""
    without_camel_case = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W_]+", without_camel_case.casefold())


@lru_cache(maxsize=4096)
def words_of(name: str) -> list[str]:
    """Split a name into words, and translate the Chinese ones: 验证准确率 gives ["val", "acc"]."""
    normalized = unicodedata.normalize("NFKC", name)
    translated = CHINESE_TERM.sub(lambda term: f" {ENGLISH_FOR[term[0]]} ", normalized)
    return split_words(translated)


def spelled(name: str) -> str:
    """Return the words of a name with spaces between them, such as "val acc"."""
    return " ".join(words_of(name))


def has_word(name: str, vocabulary: str) -> bool:
    """Whether any word of the name is in the vocabulary."""
    return not set(words_of(name)).isdisjoint(vocabulary.split())


def is_usual(name: str) -> bool:
    """Whether a cell looks like the name of a score, or of a hyperparameter with a prefix."""
    if len(name) > MAX_NAME_CHARACTERS or len(words_of(name)) > MAX_NAME_WORDS:
        return False
    return bool(KNOB.match(name)) or has_word(name, SCORE_WORDS)


def is_numeric(column: Column) -> bool:
    """Whether most of the cells that are not empty hold numbers."""
    values = [value for value in column if value is not None]
    numbers = 0
    for value in values:
        if isinstance(value, int | float) and not isinstance(value, bool):
            numbers += 1
    return numbers > len(values) / 2


def split_of(name: str) -> str:
    """Return what a score was measured on: "validation", "test", "train", or "" if unknown."""
    # scikit-learn calls its validation folds "test", and other tools pass its name on.
    if SKLEARN_SCORE.fullmatch(name) or spelled(name).endswith("mean test score"):
        return "validation"
    for split, vocabulary in SPLITS.items():
        if has_word(name, vocabulary):
            return split
    return ""


def is_score(name: str, column: Column) -> bool:
    """Whether the column is named like a score, and holds numbers or nothing at all."""
    if KNOB.match(name) or FOLD.fullmatch(name) or OPTUNA_ATTRIBUTE.match(name):
        return False
    if has_word(name, SETTING_WORDS) or has_word(name, STATISTIC_WORDS):
        return False
    is_empty = all(value is None for value in column)
    if not (is_empty or is_numeric(column)):
        return False
    if spelled(name) == "precision" and all(value in (16, 32, 64, None) for value in column):
        return False  # This is the number of bits in a float, which is a setting.
    return bool(has_word(name, SCORE_WORDS) or OPTUNA_SCORE.fullmatch(name) or split_of(name))


def direction_of(name: str) -> str | None:
    """Return "maximize" or "minimize", if the name of a score says which way is better."""
    if SKLEARN_SCORE.fullmatch(name) or has_word(name, "neg negative"):
        return "maximize"  # scikit-learn negates its losses, so that it can always maximise.
    if has_word(name, LOWER_IS_BETTER):
        return "minimize"
    if has_word(name, HIGHER_IS_BETTER):
        return "maximize"
    return None


def is_usual_knob(name: str) -> bool:
    """Whether the name is that of a usual hyperparameter, or a bare letter such as x or x2."""
    if len(name.rstrip("0123456789_")) == 1:
        return True
    words = {word.rstrip("0123456789") for word in words_of(name)} - {""}
    return words <= set(USUAL_KNOBS.split())


def is_repeat(name: str) -> bool:
    """Whether the column tells the repeats of one configuration apart, as a seed does."""
    return bool(REPEAT.fullmatch(spelled(name)))


def is_named_as_measured(name: str) -> bool:
    """Whether the name is that of a result such as final_lr or n_params."""
    return bool(MEASURED.fullmatch(spelled(name)))


def is_bookkeeping(name: str) -> bool:
    """Whether the name is that of an id, a seed, a time, a fold score or a similar record."""
    if name.startswith("."):  # tidymodels marks its own columns in this way.
        return True
    if BOOKKEEPING.fullmatch(spelled(name)) or FOLD.fullmatch(name):
        return True
    return is_repeat(name) or has_word(name, STATISTIC_WORDS)


def short_name(column: str) -> str:
    """Return a hyperparameter's name without its tool's prefix: param_C gives C."""
    prefixed = KNOB.match(column)
    return prefixed["name"] if prefixed else column


def part_of(name: str) -> str | None:
    """Return "data" or "model", if the column says which data or which model a trial used."""
    for part, names in PARTS.items():
        if re.fullmatch(f"({names})( name| type)?", spelled(name)):
            return part
    return None


def state_of(value: object) -> str | None:
    """Return "pruned", "failed" or "unfinished", if a status says that a trial has no score."""
    # Tools write STOPPED in capitals for a pruned trial. People write "stopped early" of a trial
    # that finished by early stopping.
    if "STOPPED" in str(value):
        return "pruned"
    for state, vocabulary in STATES.items():
        if has_word(str(value), vocabulary):
            return state
    return None
