"""The Gaussian process behind a `Landscape`: its kernel, its likelihood and its fit.

The kernel is the sum of a Matérn 5/2 kernel for each knob alone (its main effect), one over all the
knobs (the joint term), and white noise. It is written out here, since scikit-learn's kernels cannot
look at one knob each.

The optimiser works on `theta`, the logs of the kernel's parameters. It has three entries for each
knob (joint length scale, main length scale, main variance), and then two more (joint variance,
noise variance). `squares` are always squared distances between points.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

PARAMETERS_PER_KNOB = 3
BOUNDS_PER_KNOB = (
    (0.04, 300),  # joint length scale
    (0.04, 3),  # main length scale
    (1e-4, 50),  # main variance
)
SHARED_BOUNDS = (
    (1e-3, 200),  # joint variance
    (1e-4, 2),  # noise variance
)


class Kernel(NamedTuple):
    """The kernel's parameters by name. Each array has an entry for each knob."""

    joint_length_scales: np.ndarray
    main_length_scales: np.ndarray
    main_variances: np.ndarray
    joint_variance: float
    noise_variance: float


class Fit(NamedTuple):
    theta: np.ndarray
    log_likelihood: float


def kernel_of(theta: np.ndarray) -> Kernel:
    per_knob = np.exp(theta[:-2]).reshape(-1, PARAMETERS_PER_KNOB)
    return Kernel(
        joint_length_scales=per_knob[:, 0],
        main_length_scales=per_knob[:, 1],
        main_variances=per_knob[:, 2],
        joint_variance=math.exp(theta[-2]),
        noise_variance=math.exp(theta[-1]),
    )


def initial_theta(knobs: int) -> np.ndarray:
    """Where the fit starts, for knobs that run from 0 to 1 and scores of variance 1."""
    per_knob = [0.3 * math.sqrt(knobs), 0.2, 0.1]  # in the order of BOUNDS_PER_KNOB
    shared = [0.5, 0.05]  # in the order of SHARED_BOUNDS
    return np.log(per_knob * knobs + shared)


def theta_without(theta: np.ndarray, knob: int) -> np.ndarray:
    """The parameters of the same model, less the knob with this index."""
    start = PARAMETERS_PER_KNOB * knob
    return np.delete(theta, range(start, start + PARAMETERS_PER_KNOB))


def squared_distances(a: Sequence[np.ndarray], b: Sequence[np.ndarray]) -> np.ndarray:
    """[knob, point of a, point of b]. Both hold an array [point, coordinate] for each knob."""
    pairs = zip(a, b, strict=True)
    return np.array([scipy.spatial.distance.cdist(x, y, "sqeuclidean") for x, y in pairs])


def matern(squares: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The Matérn 5/2 correlation at these squared distances, and a factor of its derivative.

    The distances are in length scales. The derivative by a log length scale is the factor times
    the part of the squared distance that this length scale divides.
    """
    r = np.sqrt(5 * squares)
    decay = np.exp(-r)
    return (1 + r + r**2 / 3) * decay, 5 / 3 * (1 + r) * decay


def covariance(squares: np.ndarray, kernel: Kernel) -> np.ndarray:
    """The prior covariance, without the noise, of points at these `squared_distances`."""
    joint, _ = matern(np.tensordot(kernel.joint_length_scales**-2, squares, 1))
    main, _ = matern(squares / kernel.main_length_scales[:, None, None] ** 2)
    return kernel.joint_variance * joint + np.tensordot(kernel.main_variances, main, 1)


def invert(signal_covariance: np.ndarray, noise_variance: float) -> tuple[np.ndarray, float]:
    """The precision matrix of the noisy scores, and half the log determinant of its inverse."""
    noisy_covariance = signal_covariance + noise_variance * np.eye(len(signal_covariance))
    cholesky = np.linalg.cholesky(noisy_covariance)
    lower_triangle, _ = scipy.linalg.lapack.dpotri(cholesky, lower=True)
    precision = lower_triangle + np.tril(lower_triangle, -1).T
    half_log_determinant = np.log(np.diag(cholesky)).sum()
    return precision, half_log_determinant


def negative_log_likelihood(
    theta: np.ndarray, squares: np.ndarray, y: np.ndarray
) -> tuple[float, np.ndarray]:
    """Minus the log marginal likelihood of the scores y, and its gradient by theta."""
    kernel = kernel_of(theta)
    joint, joint_slope = matern(np.tensordot(kernel.joint_length_scales**-2, squares, 1))
    main_squares = squares / kernel.main_length_scales[:, None, None] ** 2
    main, main_slopes = matern(main_squares)
    signal = kernel.joint_variance * joint + np.tensordot(kernel.main_variances, main, 1)
    precision, half_log_determinant = invert(signal, kernel.noise_variance)
    alpha = precision @ y
    value = y @ alpha / 2 + half_log_determinant + len(y) * math.log(2 * math.pi) / 2

    # By the chain rule, from the gradient by each entry of the covariance matrix.
    d_covariance = (precision - np.outer(alpha, alpha)) / 2
    d_joint_length_scales = (
        kernel.joint_variance
        * np.tensordot(squares, d_covariance * joint_slope, 2)
        / kernel.joint_length_scales**2
    )
    d_main_length_scales = kernel.main_variances * np.tensordot(
        main_squares * main_slopes, d_covariance, 2
    )
    d_main_variances = kernel.main_variances * np.tensordot(main, d_covariance, 2)
    d_joint_variance = kernel.joint_variance * np.sum(d_covariance * joint)
    d_noise_variance = kernel.noise_variance * np.trace(d_covariance)
    per_knob = np.column_stack([d_joint_length_scales, d_main_length_scales, d_main_variances])
    return value, np.append(per_knob, [d_joint_variance, d_noise_variance])


def fit(squares: np.ndarray, y: np.ndarray, start: np.ndarray) -> Fit:
    """Maximise the marginal likelihood, beginning with the theta `start`."""
    knobs = len(squares)
    bounds = np.log(BOUNDS_PER_KNOB * knobs + SHARED_BOUNDS)
    optimum = scipy.optimize.minimize(
        negative_log_likelihood, start, (squares, y), jac=True, bounds=bounds, tol=1e-3
    )
    return Fit(theta=optimum.x, log_likelihood=-optimum.fun)
