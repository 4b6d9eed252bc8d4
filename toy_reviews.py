"""Made-up film reviews in which word order matters, and the vocabulary that encodes them.

    honestly the plot was not very good                          -> 0
    the music felt dull but the ending was really clever for me  -> 1

"not" flips an adjective and the clause after "but" decides, so counting words is not enough.
"""

import random
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable

Review = tuple[str, int]  # the text, and its label: 0 negative, 1 positive

NEGATION = 0.25  # share of clauses with "not"
BUT = 0.35  # share of reviews with two clauses
LABEL_NOISE = 0.05  # share of wrong labels: a perfect reader averages 1 - LABEL_NOISE

NEGATIVE = ["bad", "awful", "dull", "boring", "weak", "silly", "messy", "flat"]
POSITIVE = ["good", "great", "lovely", "clever", "moving", "funny", "fresh", "superb"]
OPENERS = ["", "honestly", "overall", "frankly", "well", "i think", "to me", "in short"]
SUBJECTS = ["film", "plot", "acting", "music", "script", "ending", "cast", "story", "pace", "hero"]
VERBS = ["was", "is", "seemed", "felt"]
ADVERBS = ["", "very", "really", "quite", "so", "that"]
CLOSERS = ["", "", "today", "again", "throughout", "this time"]

PAD, UNKNOWN = 0, 1  # the two token numbers that stand for no word
CHINESE = "\u3400-\u9fff"
# Accents and vowel signs, as in Hindi. They belong to their word, though they are not letters.
MARKS = "".join(chr(i) for i in range(0x3400) if unicodedata.category(chr(i)).startswith("M"))
LETTER = rf"[^\W{CHINESE}]"  # a letter or a digit, in any script but Chinese
WORD = rf"{LETTER}+(?:[{MARKS}]+{LETTER}*)*"  # letters, with any marks among or after them
TOKEN = rf"[{CHINESE}]|{WORD}(?:'{WORD})?"  # a Chinese character, or a word such as "don't"


def clause(positive: bool, rng: random.Random) -> str:
    """One opinion, such as "the plot was not very good"."""
    negated = rng.random() < NEGATION
    adjective = rng.choice(POSITIVE if positive != negated else NEGATIVE)
    verb = rng.choice(VERBS) + (" not" if negated else "")
    return f"the {rng.choice(SUBJECTS)} {verb} {rng.choice(ADVERBS)} {adjective}"


def review(positive: bool, rng: random.Random) -> str:
    """One opinion, or the opposite one followed by "but" and the opinion that counts."""
    text = clause(positive, rng)
    if rng.random() < BUT:
        text = f"{clause(not positive, rng)} but {text}"
    return " ".join(f"{rng.choice(OPENERS)} {text} {rng.choice(CLOSERS)}".split())


def make_dataset(n: int, seed: int = 0) -> list[Review]:
    """n reviews, half of them labelled positive. Different seeds share almost no sentence."""
    rng = random.Random(int(seed))
    labels = [i % 2 for i in range(n)]
    rng.shuffle(labels)
    return [(review(bool(label) != (rng.random() < LABEL_NOISE), rng), label) for label in labels]


def tokenize(text: str) -> list[str]:
    """Lower-case words and numbers. Chinese is split by character."""
    text = unicodedata.normalize("NFKC", text).lower().replace("’", "'")
    return re.findall(TOKEN, text)


class Vocab:
    """Numbers the commonest words of `texts`, or the toy reviews' words if there are none."""

    def __init__(self, texts: Iterable[str] | None = None, max_words: int = 5000) -> None:
        if texts is None:
            texts = ["the not but", *NEGATIVE, *POSITIVE, *OPENERS, *SUBJECTS]
            texts += [*VERBS, *ADVERBS, *CLOSERS]
        counts = Counter(word for text in texts for word in tokenize(text))
        words = ["<pad>", "<unknown>", *(word for word, _ in counts.most_common(max_words))]
        self.numbers = {word: number for number, word in enumerate(words)}

    def __len__(self) -> int:
        return len(self.numbers)

    def encode(self, text: str) -> list[int]:
        """The text's token numbers. An empty text reads as one unknown word."""
        return [self.numbers.get(word, UNKNOWN) for word in tokenize(text)] or [UNKNOWN]
