"""A spectrum as a power law with peaks on it, after Donoghue et al. (2020)."""

import numpy as np

from rtscreen.values import Array

MOST_PEAKS, LOWEST_PEAK = 6, 0.1  # the height is in log10 of power
WIDTHS_HZ = (0.5, 6.0)  # of a peak's standard deviation
STEPS = 12  # of Levenberg and Marquardt's method


def fit_aperiodic(hz: Array, spectra: Array) -> tuple[Array, Array]:
    """Fit (estimates, bins), all with the first one's peaks.

    Returns each estimate's exponent, and its log10 power above the power law, (estimates, bins).
    """
    logs, design = np.log10(spectra), np.stack((np.ones_like(hz), -np.log10(hz)), axis=1)
    solve = np.linalg.pinv(design)
    under = logs[0] <= design @ (solve @ logs[0]) + 1e-9
    floor = design @ np.linalg.lstsq(design[under], logs[0, under])[0]
    laws = (logs - _peaks(hz, logs[0] - floor)) @ solve.T
    return laws[:, 1], logs - laws @ design.T


def _peaks(hz: Array, flat: Array) -> Array:
    """Return the sum of the Gaussians that fit a flattened spectrum."""
    rest, guesses = flat.copy(), []
    for _ in range(MOST_PEAKS):
        top = int(rest.argmax())
        if rest[top] <= max(LOWEST_PEAK, 2 * rest.std()):
            break
        to_half = np.abs(hz[rest <= rest[top] / 2] - hz[top]).min(initial=np.inf)
        width = min(max(to_half / 1.1774, WIDTHS_HZ[0]), WIDTHS_HZ[1])
        if min(hz[top] - hz[0], hz[-1] - hz[top]) > width:
            guesses.append((hz[top], rest[top], width))
        rest -= rest[top] * np.exp(-0.5 * ((hz - hz[top]) / width) ** 2)
    guesses.sort(key=lambda guess: -guess[1])
    apart = [
        guess
        for i, guess in enumerate(guesses)
        if all(abs(guess[0] - other[0]) > 0.75 * (guess[2] + other[2]) for other in guesses[:i])
    ]
    if not apart:
        return np.zeros_like(flat)
    peaks = np.array(apart).T
    ones, slack = np.ones(len(apart)), 3 * peaks[2]
    lowest = np.stack((np.maximum(peaks[0] - slack, hz[0]), 0 * ones, WIDTHS_HZ[0] * ones))
    highest = np.stack((np.minimum(peaks[0] + slack, hz[-1]), np.inf * ones, WIDTHS_HZ[1] * ones))
    (model, slopes), damping = _gaussians(hz, peaks), 0.01
    for _ in range(STEPS):
        normal = slopes @ slopes.T
        normal += np.diag(damping * normal.diagonal() + 1e-9)
        step = np.linalg.solve(normal, slopes @ (flat - model)).reshape(3, -1)
        tried = np.minimum(np.maximum(peaks + step, lowest), highest)
        new_model, new_slopes = _gaussians(hz, tried)
        error, new_error = ((flat - fit) @ (flat - fit) for fit in (model, new_model))
        if abs(error - new_error) < 1e-3 * error:
            break
        if new_error < error:
            peaks, model, slopes, damping = tried, new_model, new_slopes, damping / 3
        else:
            damping *= 10
    return model


def _gaussians(hz: Array, peaks: Array) -> tuple[Array, Array]:
    """Return the sum of (centres, heights, widths), and its slope along each of those."""
    centres, heights, widths = peaks[..., None]
    z = (hz - centres) / widths
    shapes = np.exp(-0.5 * z**2)
    by_centre = heights * shapes * z / widths
    return (heights * shapes).sum(axis=0), np.concatenate((by_centre, shapes, by_centre * z))
