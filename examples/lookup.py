"""Looks up encrypted 16-bit indices in a table of 2^16 entries under BFV.

The server learns neither an index nor its entry. Each slot stands for a value of the index's low
bits, and the high bits choose among the pages of the table.
"""

import sys

import numpy as np

import hec

LOW, HIGH = 12, 4
table = np.random.default_rng(0).integers(0, 2**16, 2 ** (LOW + HIGH))

Page = hec.BFV(depth=5, slots=2**LOW, precision=16)
Bit = hec.sized(Page, 1)


def bits_of(numbers, count):
    return np.asarray(numbers)[:, None] >> np.arange(count) & 1


def product(factors):
    """As a tree, which has the least depth."""
    half = len(factors) // 2
    return product(factors[:half]) * product(factors[half:]) if half else factors[0]


def choices(bits):
    """For each value of the bits, 1 if they have it and else 0."""
    if len(bits) == 1:
        return [1 - bits[0], bits[0]]
    low, high = choices(bits[: len(bits) // 2]), choices(bits[len(bits) // 2 :])
    return [a * b for b in high for a in low]


@hec.application
def look_up(index: hec.Array(Bit, LOW + HIGH)):
    # A bit plus a slot's bit, less 1, is 0 if they differ, and else a sign that the pages undo.
    slots = bits_of(range(2**LOW), LOW)
    matches = [bit + (column - 1) for bit, column in zip(index[:LOW], slots.T, strict=True)]
    pages = table.reshape(2**HIGH, -1) * (2 * slots - 1).prod(axis=1)

    # Sums of products with the table are cheap, so the highest bits choose first.
    groups = pages.reshape(4, 4, -1).swapaxes(0, 1)
    highest, next_two = choices(index[-2:]), choices(index[LOW:-2])
    candidates = [sum(c * p for c, p in zip(highest, group, strict=True)) for group in groups]
    page = sum(c * p for c, p in zip(next_two, candidates, strict=True))
    return hec.sum_slots(
        product([page, product(matches[:4]), product(matches[4:8]), product(matches[8:])])
    )


def main() -> int:
    print(look_up)
    indices = [0, len(table) - 1, *np.random.default_rng().integers(0, len(table), 6).tolist()]
    secret, public, evaluation = look_up.keygen()
    encrypted = look_up.encrypt(public, bits_of(indices, LOW + HIGH))
    result = look_up.run(evaluation, encrypted)  # The server's part, which needs no secret.
    entries = look_up.decrypt(secret, result)

    for index, entry in zip(indices, entries, strict=True):
        print(f"table[{index}] = {entry}", "" if entry == table[index] else f"not {table[index]}!")
    return 0 if np.array_equal(entries, table[indices]) else 1


if __name__ == "__main__":
    sys.exit(main())
