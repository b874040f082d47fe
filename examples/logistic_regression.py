"""Diagnoses scikit-learn's 569 breast-cancer samples under CKKS, with a logistic regression."""

import sys

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

import hec

data = load_breast_cancer()
samples = scale(data.data)
model = LogisticRegression(C=0.01).fit(samples, data.target)

# The logits are scaled into [-1, 1], where a polynomial of degree 7 follows the sigmoid.
reach = 1.1 * np.abs(model.decision_function(samples)).max()
weights, bias = model.coef_[0] / reach, model.intercept_[0] / reach
fit = Chebyshev.interpolate(lambda z: 1 / (1 + np.exp(-reach * z)), 7)
sigmoid = fit.convert(kind=Polynomial).coef.round(9)

Features = hec.CKKS(depth=4, slots=30, precision=16, max_value=15)


@hec.application
def probability(x: Features):
    return hec.polynomial(x @ weights + bias, sigmoid)


def main() -> int:
    print(probability)
    secret, public, evaluation = probability.keygen()
    encrypted = probability.encrypt(public, samples)
    result = probability.run(evaluation, encrypted)  # The server's part, which needs no secret.
    found = probability.decrypt(secret, result)

    agreement = np.mean((found > 0.5) == model.predict(samples))
    error = np.abs(found - fit(samples @ weights + bias)).max()
    print(f"the plain model's label on {agreement:.1%} of {len(found)}; largest error {error:.1e}")
    return 0 if agreement >= 0.99 and error < 0.01 else 1


if __name__ == "__main__":
    sys.exit(main())
