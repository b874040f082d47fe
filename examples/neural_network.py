"""Reads scikit-learn's 1,797 handwritten digits under CKKS, with a 64-32-10 network."""

import sys

import numpy as np
from sklearn.datasets import load_digits

import hec

data = load_digits()
samples = data.data / 16


def network(x, w1, b1, w2, b2):
    """Runs on NumPy's arrays and on encrypted vectors alike. The activation is a square."""
    return (x @ w1 + b1) ** 2 @ w2 + b2


def train(hidden=32, steps=300, rate=0.2):
    """Gradient descent on the cross-entropy."""
    random = np.random.default_rng(0)
    w1, b1 = random.normal(0, 0.1, (64, hidden)), np.zeros(hidden)
    w2, b2 = random.normal(0, 0.1, (hidden, 10)), np.zeros(10)
    for _ in range(steps):
        inner = samples @ w1 + b1
        odds = np.exp(inner**2 @ w2 + b2)
        miss = odds / odds.sum(axis=1, keepdims=True) - np.eye(10)[data.target]
        back = 2 * inner * (miss @ w2.T)
        w2 -= rate * (inner**2).T @ miss / len(samples)
        b2 -= rate * miss.mean(axis=0)
        w1 -= rate * samples.T @ back / len(samples)
        b1 -= rate * back.mean(axis=0)
    return w1, b1, w2, b2


weights = train()
Pixels = hec.CKKS(depth=3, slots=64, precision=16, max_value=100)


@hec.application
def scores(x: Pixels):
    return network(x, *weights)


def main() -> int:
    print(scores)
    secret, public, evaluation = scores.keygen()
    encrypted = scores.encrypt(public, samples)
    result = scores.run(evaluation, encrypted)  # The server's part, which needs no secret.
    found, plain = scores.decrypt(secret, result), network(samples, *weights)

    agreement = np.mean(found.argmax(axis=1) == plain.argmax(axis=1))
    error = np.abs(found - plain).max()
    print(f"the plain model's label on {agreement:.1%} of {len(found)}; largest error {error:.1e}")
    print(f"the true label on {np.mean(found.argmax(axis=1) == data.target):.1%}")
    return 0 if agreement >= 0.99 and error < 0.01 else 1


if __name__ == "__main__":
    sys.exit(main())
