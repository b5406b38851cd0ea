"""MAP adaptation and the supervectors' blocks as printed, in float64, from the frames themselves."""

import numpy as np
from scipy.special import softmax


def joint_log_likelihoods(weights, means, variances, frames):
    squares = (frames.astype(float)[:, None] - means) ** 2 / variances
    return np.log(weights) - 0.5 * (squares + np.log(2 * np.pi * variances)).sum(axis=2)


def map_adapt(ubm, frames, relevance):
    """Equations 8 to 14 of Reynolds, Quatieri and Dunn."""
    frames = frames.astype(float)
    posteriors = softmax(joint_log_likelihoods(ubm.weights, ubm.means, ubm.variances, frames), axis=1)
    counts = posteriors.sum(axis=0)[:, None] + 1e-300
    alpha = counts / (counts + relevance)
    weights = (alpha * counts / len(frames))[:, 0] + (1 - alpha[:, 0]) * ubm.weights
    means = alpha * (posteriors.T @ frames / counts) + (1 - alpha) * ubm.means
    squares = alpha * (posteriors.T @ frames**2 / counts) + (1 - alpha) * (ubm.variances + ubm.means**2)
    return weights / weights.sum(), means, squares - means**2


def blocks(ubm, frames, relevance):
    weights, means, variances = map_adapt(ubm, frames, relevance)
    normalised, kernel, hellinger = [], [], []
    for m in range(ubm.size):
        own, background, shift = np.diag(variances[m]), np.diag(ubm.variances[m]), means[m] - ubm.means[m]
        middle, det, inv = (own + background) / 2, np.linalg.det, np.linalg.inv
        normalised.append(inv(background) @ shift)
        kernel += [
            inv(middle**0.5) @ shift,
            np.diag(middle**0.5 @ inv(own**0.5)),
            [ubm.weights[m] / weights[m]],
        ]
        overlap = det(own) ** 0.25 * det(background) ** 0.25 / det(middle) ** 0.5
        hellinger.append(max(0, 1 - overlap * np.exp(-shift @ inv(middle) @ shift / 8)) ** 0.5)
    return {
        "normalised": np.concatenate(normalised),
        "means": means.ravel(),
        "weights": weights,
        "likelihoods": joint_log_likelihoods(ubm.weights, ubm.means, ubm.variances, frames).mean(axis=0),
        "bhattacharyya": np.concatenate(kernel),
        "hellinger": np.array(hellinger),
    }
