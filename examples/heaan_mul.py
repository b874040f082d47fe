"""HE Mul of HEAAN, as in heaan_mul.he. Run this file to see its IR."""

import hec
from hec import round_div, unsigned


def heaan_mul(N: int = 65536, logQ: int = 1200, logq: int | None = None) -> hec.Kernel:
    Q = 2**logQ
    R = hec.Ring(N, 2 ** (logq or logQ))
    K = hec.Ring(N, Q**2)

    @hec.kernel
    def mul(a1: R, b1: R, a2: R, b2: R, ka: hec.key(K), kb: hec.key(K)) -> tuple[R, R]:
        d = unsigned(a1 * a2)
        a = R(round_div(d * unsigned(ka), Q)) + a1 * b2 + b1 * a2
        b = R(round_div(d * unsigned(kb), Q)) + b1 * b2
        return a, b

    return mul


if __name__ == "__main__":
    print(heaan_mul().ir())
