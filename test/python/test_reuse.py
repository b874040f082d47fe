"""A kernel means the same wherever it is used again, and results never share words."""

import numpy as np
import pytest

import hec

R, S = hec.Ring(16, 97), hec.Ring(16, 2**40)


def test_a_changed_variable_is_refused():
    factor = 3

    @hec.kernel(target="gmp")
    def scale(a: R):
        return a * factor

    def outer(a: R):
        return scale(a)

    assert hec.compile([scale, outer], target="gmp").outer(R(1)) == R(3)
    factor = 5
    for reuse in [lambda: hec.compile([scale]), lambda: hec.kernel(outer)]:
        with pytest.raises(hec.CompileError, match="'scale' uses a variable that has changed"):
            reuse()
    assert scale(R(1)) == R(3)


def test_an_inlined_kernel_keeps_its_types():
    @hec.kernel
    def total(items: hec.Array(R, 2)):
        return items[0] + items[1]

    def other_ring(a: S):
        return total([a, a])

    def lifted(a: R):
        return R(total([a, hec.centered(a)]))

    def too_many(a: R):
        return total([a, a, a])

    for function in [other_ring, lifted]:
        with pytest.raises(TypeError, match=r"total: items\[\d\] must be an element of"):
            hec.kernel(function)
    with pytest.raises(ValueError, match="must have 2 items, not 3"):
        hec.kernel(too_many)


def test_bound_keys_are_not_dropped():
    @hec.kernel(target="gmp")
    def masked(a: R, k: hec.key(R)):
        return a * k

    with pytest.raises(TypeError, match="has bound keys"):
        hec.compile([masked.bind(k=R(2))])


def test_looking_up_a_run_time_int_is_a_branch():
    def pick(a: R, g: int):
        return {1: a, 3: -a}.get(g, a)

    def remember(a: R):
        return {a: a * a}[a]

    with pytest.raises(hec.CompileError):
        hec.kernel(pick)
    assert hec.kernel(remember, target="gmp")(R(3)) == R(9)


def test_an_argument_cannot_be_named_out():
    def add(a: R, out: R):
        return a + out

    with pytest.raises(hec.CompileError, match="rename that argument"):
        hec.kernel(add)


def test_results_may_interleave_but_not_overlap():
    @hec.kernel(target="gmp")
    def both(a: R, b: R):
        return a + b, a - b

    words = np.zeros(32, np.uint64)
    both(R(5), R(3), out=(words[::2], words[1::2]))
    assert words[:2].tolist() == [8, 2]
    for out in [(words[:16], words[15::-1]), (words[:16], words[8:24]), (words[::2], words[16:])]:
        with pytest.raises(ValueError, match="overlap"):
            both(R(5), R(3), out=out)
