"""One trial of lesson 05's network. Both engines and the trainer share this description."""

from typing import NamedTuple


class MLPTrial(NamedTuple):
    """Everything that sets one training run apart from another on the same data."""

    width: int
    lr: float
    batch_size: int
    epochs: int
    seed: int  # gives the initial weights, and then the batch order
    others: str = ""  # a digest of any hyperparameters that the script has added
