"""What programs over encrypted vectors mean, against NumPy."""

import re

import numpy as np
import pytest
import tenseal.sealapi as seal

import hec

RANDOM = np.random.default_rng(8)
WIDE, TALL, SQUARE = (RANDOM.integers(-3, 4, shape) for shape in [(3, 6), (11, 6), (6, 6)])
WEIGHTS = RANDOM.integers(-3, 4, 6)
BANDED = np.eye(6, k=-1, dtype=int) + 2 * np.eye(6, k=4, dtype=int)


class Plain:
    """The same functions on arrays of rows."""

    def rotate(x, steps):
        return np.roll(x, -steps, axis=1)

    def sum_slots(x):
        return x.sum(axis=1, keepdims=True)

    def matvec(matrix, x):
        return x @ np.transpose(matrix)

    def polynomial(x, coefficients):
        return np.polynomial.polynomial.polyval(x, [*coefficients, 0])


def on_integers(on, x, y, short):
    """Each pair of levels and of raw and settled values meets in a sum and in a product."""
    terms = [x, x * y, on.rotate(short**2, 1) * 0 + 2, x * WEIGHTS * y]
    terms[2] = on.sum_slots(terms[2]) - y
    mean = on.sum_slots(x)
    return [
        *(a - b for a in terms for b in terms),
        *(a * b for a in terms[:3] for b in terms[:3]),
        -x + 7,
        3 - x * y * 2,
        WEIGHTS - x * 300,
        x**3 + x**1,
        *(on.rotate(x, steps) for steps in (1, -2, 6)),
        *(on.rotate(short * short, steps) for steps in (1, -1, 7)),
        on.sum_slots(x + 1),
        on.sum_slots((x - mean) * (y + mean)),
        mean * WEIGHTS + mean,
        *(on.matvec(m, x + mean) for m in (WIDE, TALL, SQUARE, BANDED, 0 * WIDE, [WEIGHTS])),
        on.matvec(WIDE[:, :1], mean),
        on.sum_slots(x @ TALL.T),
        *(on.polynomial(x, c) for c in ([], [4], [0, 1], [1, 0, -2, 0], [1, 2, 0, 1, -1])),
        on.sum_slots(on.polynomial(x, [1, -1, 2, 0, 0, 0, 1, 1])),
    ]


def on_reals(on, x, y, short):
    return [
        *on_integers(on, x, y, short),
        0.25 * x + y / 3 - 0.1,
        x * y * 0.5 + x / (WEIGHTS + 0.5),
        on.polynomial(short, [0.5, 0.197, 0, -0.004, 0.3, 0.01]),
    ]


def compile_both(Vector, function, **options):
    def program(x: Vector, y: Vector, short: hec.sized(Vector, 4)):
        return function(hec, x, y, short)

    return hec.application(program, **options)


def sized_for(scheme, **more):
    return hec.sized(scheme(depth=3, slots=11, degree=64, **more), 6)


@pytest.mark.parametrize(
    "Vector, function, tolerance",
    [
        (sized_for(hec.CKKS, precision=30), on_reals, 1e-6),
        (sized_for(hec.HEAAN, precision=30), on_reals, 1e-6),
        (sized_for(hec.BFV), on_integers, 0),
    ],
    ids=["CKKS", "HEAAN", "BFV"],
)
def test_operations_agree_with_numpy(Vector, function, tolerance):
    program = compile_both(Vector, function, target="gmp")
    draw = RANDOM.uniform if tolerance else RANDOM.integers
    # The rows fill more than a block, and `y` has one for all.
    inputs = {"x": draw(-2, 2, (5, 6)), "y": draw(-2, 2, (1, 6)), "short": draw(-2, 2, (5, 4))}
    keys = program.keygen(insecure=True)
    encrypted = {name: program.encrypt(keys.public, rows, name) for name, rows in inputs.items()}
    found = program.decrypt(keys.secret, program.run(keys.evaluation, **encrypted))
    for index, (got, wanted) in enumerate(zip(found, function(Plain, **inputs), strict=True)):
        assert got.dtype == (float if tolerance else np.int64)
        assert np.abs(got.reshape(5, -1) - wanted).max() <= tolerance, index


def keys_of(Vector, function):
    def program(x: Vector):
        return function(x)

    return re.findall(r'name = "(\w+_key\w*)"', hec.application(program).ir())


def test_the_keys_are_those_that_the_program_uses():
    Vector = hec.CKKS(depth=2, slots=4096)
    assert Vector.scheme.degree == 8192
    assert keys_of(Vector, lambda x: x * 0.5 + x) == []
    assert keys_of(Vector, lambda x: hec.rotate(x, -512) + hec.rotate(x, 3584)) == [
        "rotation_key_3584"
    ]
    assert keys_of(Vector, lambda x: x * x * x) == ["relinearization_key"]
    dense = keys_of(hec.CKKS(depth=1, slots=16), lambda x: np.ones((16, 16)) @ x)
    assert dense == [f"rotation_key_{steps}" for steps in (1, 2, 3, 4)]


def test_a_rotation_backwards_finds_its_key():
    Vector = hec.CKKS(depth=0, slots=4096, degree=8192)

    @hec.application(target="gmp")
    def back(x: Vector):
        return hec.rotate(x, -512)

    x, keys = np.arange(4096) / 8, back.keygen()
    found = back.decrypt(keys.secret, back.run(keys.evaluation, back.encrypt(keys.public, x)))
    assert np.allclose(found, np.roll(x, 512), atol=1e-3)


def transforms(function):
    """The rows that a program takes out of NTT form, which each decomposition does."""
    Vector = hec.CKKS(depth=1, slots=8, max_value=1, degree=64, bits=[50, 40], special=[50])

    def program(x: hec.Array(Vector, 6)):
        return function(x)

    body = hec.application(program, target="c").ir("rns").split("func.func")[1]
    return body.count("rns.intt")


def test_a_sum_of_products_is_relinearised_once():
    one = transforms(lambda x: x[0] * x[1])
    assert transforms(lambda x: x[0] * x[1] - x[2] * x[3] + x[4] * x[5] + x[0] * 0.5) == one > 0


def test_rotations_of_one_vector_share_their_decomposition():
    shared = transforms(lambda x: [hec.rotate(x[0], steps) for steps in (1, 2, 3)])
    assert shared < transforms(lambda x: [hec.rotate(x[steps], steps) for steps in (1, 2, 3)])


def test_running_out_of_depth_is_an_error_at_that_line():
    Vector = hec.CKKS(depth=2, slots=4)

    def program(x: Vector):
        fourth = (x * x) ** 2 + x
        return fourth * 0.5

    with pytest.raises(hec.CompileError, match="deeper than the program's depth of 2") as error:
        hec.application(program)
    assert error.value.lineno == program.__code__.co_firstlineno + 2


@pytest.mark.parametrize(
    "scheme, function, message",
    [
        (hec.CKKS, lambda x: x + [1, 2, 3], "cannot combine vectors of 4 and 3"),  # noqa: RUF005
        (hec.CKKS, lambda x: hec.sum_slots(x) * range(5), "5 numbers does not fit 4 slots"),
        (hec.CKKS, lambda x: x * np.ones((4, 4)), "a constant holds numbers"),
        (hec.CKKS, lambda x: x * np.nan, "NaN or infinite"),
        (hec.CKKS, lambda x: x if x else -x, "when an encrypted vector has no value yet"),
        (hec.CKKS, lambda x: x == 0, "cannot be compared"),
        (hec.CKKS, lambda x: 1 / x, "must be a constant"),
        (hec.CKKS, lambda x: x**0.5, "an exponent must be a whole number"),
        (hec.CKKS, lambda x: np.ones((2, 3)) @ x, "must have 4 numbers"),
        (hec.CKKS, lambda x: hec.polynomial(x, [1] * 5), "deeper than"),
        (hec.CKKS, lambda x: (x, 1), "not the integer 1"),
        (hec.BFV, lambda x: x * 0.5, "BFV computes on integers"),
        (hec.BFV, lambda x: x / 2, "BFV cannot divide"),
        (hec.HEAAN, lambda x: x**5, "deeper than"),
    ],
)
def test_mistakes_are_named(scheme, function, message):
    with pytest.raises(hec.CompileError, match=message):
        keys_of(scheme(depth=2, slots=4), function)


LIMITS = {1024: 26, 2048: 53, 4096: 106, 8192: 214, 16384: 430, 32768: 868, 65536: 1747}


@pytest.mark.parametrize("scheme", [hec.CKKS, hec.BFV, hec.HEAAN])
def test_chosen_parameters_are_secure(scheme):
    for depth in (0, 1, 2, 3, 5, 8, 13, 20):
        for precision, slots in [(10, 1), (20, 5000)]:
            chosen = scheme(depth, slots, precision).scheme
            assert (chosen.key_ring.modulus - 1).bit_length() <= LIMITS[chosen.degree]
            assert len(chosen.levels) == depth + 1 and slots <= chosen.slots <= chosen.degree // 2
    with pytest.raises(hec.CompileError, match=r"no degree up to 2\^17 gives 128-bit security"):
        scheme(120, 8)


def test_small_factors_keep_the_precision_of_large_values():
    Vector = hec.CKKS(depth=1, slots=2, precision=12, max_value=1e10, degree=16)

    @hec.application(target="gmp")
    def program(x: Vector):
        return x * 1.2345e-9

    keys = program.keygen(insecure=True)
    c = program.run(keys.evaluation, program.encrypt(keys.public, [1e10, -3e9]))
    assert np.abs(program.decrypt(keys.secret, c) - [12.345, -3.7035]).max() < 2**-12
    with pytest.raises(hec.CompileError, match="more than the 50 that encoding keeps"):
        hec.CKKS(depth=1, slots=2, max_value=1e10)


def test_exact_scales_lose_no_bits_over_many_levels():
    Vector = hec.CKKS(depth=12, slots=4, precision=20, degree=16)

    @hec.application(target="gmp")
    def program(x: Vector):
        y = x
        for _ in range(12):
            y = y * x + 0.5
        return y

    x = np.array([0.5, -0.5, 0.1, 0.0])
    keys = program.keygen(insecure=True)
    found = program.decrypt(keys.secret, program.run(keys[2], program.encrypt(keys.public, x)))
    assert np.abs(found - (x**13 + 0.5 * (1 - x**12) / (1 - x))).max() < 2**-19


def errors_of_seal(degree, bits, scale, x):
    """Of a fresh ciphertext, and of x * x + rotate(x * x, 1)."""
    parameters = seal.EncryptionParameters(seal.SCHEME_TYPE.CKKS)
    parameters.set_poly_modulus_degree(degree)
    parameters.set_coeff_modulus(seal.CoeffModulus.Create(degree, bits))
    context = seal.SEALContext(parameters, True, seal.SEC_LEVEL_TYPE.NONE)
    maker, encoder = seal.KeyGenerator(context), seal.CKKSEncoder(context)
    public, relinearization, galois = seal.PublicKey(), seal.RelinKeys(), seal.GaloisKeys()
    maker.create_public_key(public)
    maker.create_relin_keys(relinearization)
    maker.create_galois_keys([3], galois)
    plain, c, turned = seal.Plaintext(), seal.Ciphertext(), seal.Ciphertext()

    def decrypted():
        seal.Decryptor(context, maker.secret_key()).decrypt(c, plain)
        return np.array(encoder.decode_double(plain))

    encoder.encode(x.tolist(), scale, plain)
    seal.Encryptor(context, public).encrypt(plain, c)
    fresh = decrypted() - x
    evaluator = seal.Evaluator(context)
    evaluator.square_inplace(c)
    evaluator.relinearize_inplace(c, relinearization)
    evaluator.rescale_to_next_inplace(c)
    product = decrypted() - x * x
    evaluator.rotate_vector(c, 1, galois, turned)
    evaluator.add_inplace(c, turned)
    return fresh, product, decrypted() - x * x - np.roll(x * x, -1)


def test_precision_is_within_a_bit_of_seal():
    degree = 2048
    Vector = hec.CKKS(1, degree // 2, max_value=10, degree=degree, bits=[50, 40], special=[50])

    @hec.application(target="gmp")
    def program(x: Vector):
        return x * x, x * x + hec.rotate(x * x, 1)

    x = RANDOM.uniform(-1, 1, degree // 2)
    keys = program.keygen(insecure=True)
    c = program.encrypt(keys.public, x)
    product, total = program.decrypt(keys.secret, program.run(keys.evaluation, c))
    own = program.decrypt(keys.secret, c) - x, product - x * x, total - x * x - np.roll(x * x, -1)
    for ours, theirs in zip(own, errors_of_seal(degree, [50, 40, 50], 2.0**40, x), strict=True):
        assert 0 < np.abs(ours).mean() < 2 * np.abs(theirs).mean()
