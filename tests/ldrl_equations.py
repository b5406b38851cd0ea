"""LDRL as the paper writes it, with a dense column per utterance. It shares no code with spkrec."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize


def by_lagrange_dual(Z, S, start=None, tolerance=1e-9):
    """Eqs. 8 to 10: B = ZSᵀ(SSᵀ + Λ)⁻¹, with Λ from L-BFGS-B. `tolerance` is on squared column norms."""
    P, gram = Z @ S.T, S @ S.T
    level = np.trace(gram) / len(gram)
    last = {}

    def dual(relative):
        B = last["B"] = cho_solve(cho_factor(gram + np.diag(level * relative)), P.T).T
        return np.sum(B * P) / level + relative.sum(), 1 - np.sum(B**2, axis=0)

    found = minimize(
        dual,
        np.ones(len(S)) if start is None else start / level,
        jac=True,
        method="L-BFGS-B",
        bounds=[(1e-8, None)] * len(S),
        options={"gtol": tolerance, "ftol": 0, "maxiter": 5000},
    )
    return last["B"] / np.linalg.norm(last["B"], axis=0).clip(1), level * found.x


def objective(X, A, H, Y, maps, weights):
    """Eq. 4."""
    (D, W, C), (alpha, beta) = maps, weights
    return np.sum((X - D @ Y) ** 2) + alpha * np.sum((Y - W @ A) ** 2) + beta * np.sum((H - C @ Y) ** 2)


def rounds(X, A, H, maps, weights, tolerance=1e-9):
    """Yields D, W, C and the objective. As in an ablation, a map with no entries is left alone."""
    (D, W, C), (alpha, beta) = maps, weights
    of_D = of_W = of_C = None
    while True:
        X_tilde = np.vstack([X, alpha**0.5 * W @ A, beta**0.5 * H])  # eq. 6
        D_tilde = np.vstack([D, alpha**0.5 * np.eye(D.shape[1]), beta**0.5 * C])
        Y = np.linalg.solve(D_tilde.T @ D_tilde, D_tilde.T @ X_tilde)  # eq. 7
        D, of_D = by_lagrange_dual(X, Y, of_D, tolerance)
        if W.size:
            W, of_W = by_lagrange_dual(Y, A, of_W, tolerance)
        if C.size:
            C, of_C = by_lagrange_dual(H, Y, of_C, tolerance)
        yield (D, W, C), objective(X, A, H, Y, (D, W, C), weights)


def dense(data, table):
    """X, A and H."""
    H = np.eye(len(data.speakers))[:, data.labels]
    return data.vectors.T.astype(float), table.T @ H, H


def encode(x, D, ridge):
    """Eq. 11."""
    return np.linalg.inv(D.T @ D + ridge * np.eye(D.shape[1])) @ D.T @ x


def cosine(one, other):
    return one @ other / np.linalg.norm(one) / np.linalg.norm(other)


def score(y, speaker, table, W, C):
    """Eq. 12."""
    if not C.size:
        return cosine(y, W @ table[speaker])
    label = np.eye(len(C))[speaker]
    if not W.size:
        return cosine(C @ y, label)
    return cosine(np.append(y, C @ y), np.append(W @ table[speaker], label))
