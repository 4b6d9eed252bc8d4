"""A smooth model of a search's scores, which sees knobs that act together. Higher is better.

The model is a Gaussian process (see gaussian_process.py). A knob matters if the model without it
explains the scores much less well.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

from lecture08.search import diagnosis, gaussian_process, stats
from lecture08.search.diagnosis import Influence
from lecture08.search.gaussian_process import squared_distances
from lecture08.search.next_search import End
from lecture08.search.space import Axis, Config, Listed, Scale, identity, label_of

import numpy as np

MIN_TRIALS = 12
MAX_TRIALS = 150  # Of more trials, the model is fitted to a random sample.
MAX_KNOBS = 6  # Of more knobs, the model takes those that `knobs_to_model` keeps.
MIN_R2 = 0.5  # The model is used only if its leave-one-out R² reaches this.

# The model adds a knob that gains this much log likelihood, and more if there are many knobs.
GAIN_TO_ADD = 5.5
# It removes a knob that gains less than this, unless its p in the regression is at most CERTAIN_P.
GAIN_TO_KEEP = 2
CERTAIN_P = 0.002
# A knob that explains less of the variance than this may only be patching a cliff or uneven noise.
MIN_TOTAL_EFFECT = 0.08
MIN_INTERACTION = 0.15  # Two knobs act together if they explain this share only jointly.

SOBOL_SAMPLES = 300  # A share of the variance is estimated on at least this many points.
POSTERIOR_SAMPLES = 400
EDGE_PROBABILITY = 0.7  # At an edge, over this share of the posterior's curves peak at the end.
MAX_VALUES_AS_TRIED = 8  # With more values of a knob, its curve is drawn through even steps.
CURVE_POINTS = 16


def encode(configs: Sequence[Config], name: str, axis: Axis) -> np.ndarray:
    """[trial, coordinate] for one knob: its position on the axis, and then a one-hot code.

    The one-hot code is for the values that are not numbers. It is scaled so that two choices are
    as far apart as the two ends of a range.
    """
    # Ellipsis stands for a knob that does not apply, since None may be one of its values.
    values = [config.get(name, ...) for config in configs]
    if isinstance(axis, Listed):
        positions = np.full(len(values), np.nan)
        choices = axis.values[: diagnosis.MAX_CHOICES]
    else:
        positions = diagnosis.positions(values, axis)
        choices = [None]
    labels = np.array([label_of(value) for value in values], object)
    categories = np.array([*map(label_of, choices), ""], object)
    one_hot = np.equal.outer(labels, categories)
    return np.column_stack([np.nan_to_num(positions, nan=0.5), one_hot / math.sqrt(2)])


def orthogonal_polynomials(configs: Sequence[Config], name: str, axis: Axis) -> np.ndarray:
    """[trial, degree]: orthonormal polynomials in one knob, of degrees 1 to 5."""
    values = [config.get(name) for config in configs]
    if isinstance(axis, Listed):
        x = stats.ranks([label_of(value) for value in values])
    else:
        x = np.nan_to_num(diagnosis.positions(values, axis))
    deviation = x.std()
    x = x - x.mean()
    if deviation > 0:
        x /= deviation
    basis, _ = np.linalg.qr(np.vander(x, 6, increasing=True))
    return basis[:, 1:]


def strongest_term(
    polynomials: Mapping[str, np.ndarray], residual: np.ndarray, kept: Sequence[str]
) -> tuple[str, ...]:
    """The knob or pair that explains most of the residual, of those that fit in MAX_KNOBS."""
    strengths: dict[tuple[str, ...], float] = {}
    for name in polynomials.keys() - kept:
        strengths[(name,)] = np.sum((residual @ polynomials[name]) ** 2)
    for a, b in itertools.combinations(polynomials, 2):
        new_knobs = {a, b}.difference(kept)
        if not 0 < len(new_knobs) <= MAX_KNOBS - len(kept):
            continue
        products = (polynomials[a][:, :2].T * residual) @ polynomials[b][:, :2]
        strengths[a, b] = len(residual) * np.sum(products**2)
        if len(new_knobs) == 2:  # There are more pairs than knobs, so more look good by chance.
            strengths[a, b] -= 2 * math.log(len(polynomials) / 2)
    return max(sorted(strengths), key=lambda term: strengths[term])


def knobs_to_model(
    configs: Sequence[Config],
    y: np.ndarray,
    axes: Mapping[str, Axis],
    known_to_matter: Sequence[str],
) -> list[str]:
    """The knobs to model: the `known_to_matter`, and then those that explain most of the rest."""
    if len(axes) <= MAX_KNOBS:
        return list(axes)
    polynomials = {name: orthogonal_polynomials(configs, name, axes[name]) for name in axes}
    kept = list(known_to_matter[: MAX_KNOBS - 2])  # This leaves room for a pair.
    while len(kept) < MAX_KNOBS:
        features = np.column_stack([np.ones(len(y)), *(polynomials[name] for name in kept)])
        residual = diagnosis.residuals(y, diagnosis.orthonormal(features))
        term = strongest_term(polynomials, diagnosis.scaled_to_unit_variance(residual), kept)
        kept += [name for name in term if name not in kept]
    return kept


class Landscape:
    """A Gaussian process over the knobs `names`, fitted to some trials.

    `x` holds each knob's `encode`d values, and `y` the standardised scores.
    """

    def __init__(
        self,
        configs: Sequence[Config],
        scores: np.ndarray,
        axes: Mapping[str, Axis],
        names: Sequence[str],
        rng: np.random.Generator,
    ) -> None:
        self.configs = configs
        self.axes = axes
        self.names = list(names)
        self.rng = rng
        self.score_mean = scores.mean()
        self.score_std = scores.std()
        self.x = self.encode(configs)
        self.y = (scores - self.score_mean) / self.score_std

        self.squares = squared_distances(self.x, self.x)
        start = gaussian_process.initial_theta(len(names))
        self.fit = gaussian_process.fit(self.squares, self.y, start)
        self.kernel = gaussian_process.kernel_of(self.fit.theta)
        signal = gaussian_process.covariance(self.squares, self.kernel)
        self.precision, _ = gaussian_process.invert(signal, self.kernel.noise_variance)
        self.permuted_cache: dict[tuple[str, ...], np.ndarray] = {}

    def leave_one_out_r2(self) -> float:
        """The share of the variance that the model predicts in a trial that it has not seen."""
        errors = self.precision @ self.y / np.diag(self.precision)
        return 1 - np.mean(errors**2)

    def noise_std(self) -> float:
        """The standard deviation of one score's noise, in the score's own units."""
        return self.score_std * math.sqrt(self.kernel.noise_variance)

    def encode(self, configs: Sequence[Config]) -> list[np.ndarray]:
        return [encode(configs, name, self.axes[name]) for name in self.names]

    def prior_covariance(self, a: Sequence[np.ndarray], b: Sequence[np.ndarray]) -> np.ndarray:
        return gaussian_process.covariance(squared_distances(a, b), self.kernel)

    def posterior_mean(self, x: Sequence[np.ndarray]) -> np.ndarray:
        return self.prior_covariance(x, self.x) @ (self.precision @ self.y)

    def posterior_covariance(self, x: Sequence[np.ndarray]) -> np.ndarray:
        with_trials = self.prior_covariance(x, self.x)
        return self.prior_covariance(x, x) - with_trials @ self.precision @ with_trials.T

    def predict(self, configs: Sequence[Config]) -> np.ndarray:
        """The expected scores of these configurations, in the score's own units."""
        return self.score_mean + self.score_std * self.posterior_mean(self.encode(configs))

    def best(self) -> Config:
        """The trial with the highest expected score."""
        return self.configs[int(self.posterior_mean(self.x).argmax())]

    def likelihood_gain(self, name: str) -> float:
        """The log likelihood that the model loses without the knob.

        Refitting the smaller model can only shrink that loss. So if the loss is already under
        GAIN_TO_KEEP, it is returned without a refit.
        """
        if len(self.names) == 1:
            log_likelihood_of_noise = -len(self.y) * (1 + math.log(2 * math.pi)) / 2
            return self.fit.log_likelihood - log_likelihood_of_noise
        knob = self.names.index(name)
        squares = np.delete(self.squares, knob, axis=0)
        theta = gaussian_process.theta_without(self.fit.theta, knob)
        negative_log_likelihood, _ = gaussian_process.negative_log_likelihood(
            theta, squares, self.y
        )
        upper_bound = self.fit.log_likelihood + negative_log_likelihood
        if upper_bound < GAIN_TO_KEEP:
            return upper_bound
        return self.fit.log_likelihood - gaussian_process.fit(squares, self.y, theta).log_likelihood

    def permuted(self, *names: str) -> np.ndarray:
        """The posterior mean at the trials, once these knobs' values are shuffled among them."""
        if names not in self.permuted_cache:
            copies = math.ceil(SOBOL_SAMPLES / len(self.y))
            trials = np.tile(np.arange(len(self.y)), copies)
            x = []
            for knob, name in enumerate(self.names):
                order = trials
                if name in names:  # The seed gives a knob the same shuffle in every call.
                    order = np.random.default_rng(knob).permutation(trials)
                x.append(self.x[knob][order])
            self.permuted_cache[names] = self.posterior_mean(x)
        return self.permuted_cache[names]

    def total_effect(self, name: str) -> float:
        """The share of the variance that a knob explains, alone or with other knobs.

        This is Sobol's total index, by Jansen's formula.
        """
        change = self.permuted() - self.permuted(name)
        return min(float(np.mean(change**2) / 2), 1)

    def interaction(self, a: str, b: str) -> float:
        """The share of the variance that two knobs explain only jointly."""
        contrast = self.permuted() - self.permuted(a) - self.permuted(b) + self.permuted(a, b)
        return float(np.mean(contrast**2) / 4)

    def edge(self, name: str) -> End | None:
        """The end of the knob's range at which the model is sure that the score still rises.

        It looks along the knob through the best trial, and goes no further than values were tried.
        """
        axis = self.axes[name]
        if not isinstance(axis, Scale):
            return None
        positions = diagnosis.positions([config.get(name) for config in self.configs], axis)
        positions = np.unique(positions[~np.isnan(positions)])
        if len(positions) < 2:
            return None
        if len(positions) > MAX_VALUES_AS_TRIED:
            positions = np.linspace(positions[0], positions[-1], CURVE_POINTS)

        x = self.encode([self.best()] * len(positions))
        coordinates = x[self.names.index(name)]
        coordinates[:, 0] = positions
        coordinates[:, 1:] = 0  # Every point has a number, even if the best trial has none.
        mean, covariance = self.posterior_mean(x), self.posterior_covariance(x)
        curves = self.rng.multivariate_normal(
            mean, covariance, POSTERIOR_SAMPLES, check_valid="ignore"
        )
        peaks = curves.argmax(axis=1)
        if np.mean(peaks == 0) > EDGE_PROBABILITY:
            return "low"
        if np.mean(peaks == len(positions) - 1) > EDGE_PROBABILITY:
            return "high"
        return None


def landscape_of(
    configs: Sequence[Config],
    scores: np.ndarray,
    axes: Mapping[str, Axis],
    known_to_matter: Sequence[str],
    seed: int,
) -> Landscape | None:
    """Fit the model. None if the trials are too few, or if it predicts them badly."""
    # A configuration counts once, with its mean score, or its repeats would predict each other.
    repeats = defaultdict(list)
    for trial, config in enumerate(configs):
        repeats[identity(config)].append(trial)
    configs = [configs[trials[0]] for trials in repeats.values()]
    scores = np.array([scores[trials].mean() for trials in repeats.values()])
    if len(scores) < MIN_TRIALS or not axes or np.ptp(scores) == 0:
        return None

    names = knobs_to_model(configs, scores, axes, known_to_matter)
    rng = np.random.default_rng(seed)
    sample = rng.permutation(len(scores))[:MAX_TRIALS]
    if np.ptp(scores[sample]) == 0:
        return None
    landscape = Landscape([configs[i] for i in sample], scores[sample], axes, names, rng)
    return landscape if landscape.leave_one_out_r2() >= MIN_R2 else None


def interacting_pair(landscape: Landscape, names: Sequence[str]) -> list[str]:
    """The two of these knobs that act together most. An empty list if no two do so clearly."""
    shares = {pair: landscape.interaction(*pair) for pair in itertools.combinations(names, 2)}
    if not shares:
        return []
    strongest = max(shares, key=lambda pair: shares[pair])
    return list(strongest) if shares[strongest] > MIN_INTERACTION else []


def with_interactions(influence: Influence, landscape: Landscape) -> tuple[Influence, list[str]]:
    """Correct the regression's `influence` by the model. Also return the `interacting_pair`.

    This adds the knobs that only the model sees, and removes those that it shows to be flukes.
    """
    gain_to_add = GAIN_TO_ADD + 2.5 * math.log(max(len(landscape.axes) / 4, 1))
    matters = list(influence["matters"])
    added = []
    for name in landscape.names:
        gain = landscape.likelihood_gain(name)
        if name in matters:
            if gain < GAIN_TO_KEEP and influence["importance_p"][name] > CERTAIN_P:
                matters.remove(name)
        elif gain > gain_to_add and landscape.total_effect(name) > MIN_TOTAL_EFFECT:
            added.append(name)
    matters += added
    together = interacting_pair(landscape, [name for name in landscape.names if name in matters])

    importance = dict(influence["importance"])
    for name in added + together:
        importance[name] = landscape.total_effect(name)
    if added or together:
        matters.sort(key=lambda name: importance[name], reverse=True)
    return influence | {"importance": importance, "matters": matters}, together
