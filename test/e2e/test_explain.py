import json
from xml.etree import ElementTree

from harness import EXAMPLES, defines, hec
from pytest import approx

HEAAN = EXAMPLES / "heaan_mul.he"
# The HEAAN paper's reference code: each function alone, in the textbook order.
PAPER = "--schedule=reorder=off,fuse=off,transpose=off,radix=2,butterfly=eager,scaling=final"


def explain(*options):
    return json.loads(hec("explain", *options, "--json").stdout)


def per_launch(function, name):
    """The primes and the nonzero counts of one launch of a kernel's main role."""
    (kernel,) = [each for each in function["kernels"] if each["name"] == name]
    (role,) = [each for each in kernel["roles"] if each["role"] == name]
    counts = {kind: count / kernel["launches"] for kind, count in role["operations"].items()}
    return len(kernel["primes"]), counts


def test_table_iv_of_the_heaan_paper():
    n, log_n, limbs = 2**16, 16, 1200 // 60
    (mul,) = explain(HEAAN, "--target=c", PAPER)["functions"]
    np, crt = per_launch(mul, "crt")
    assert np == 42
    assert crt["mul"] == crt["add_with_carry"] == n * limbs * np
    assert crt["modular_mul"] == n * np
    # The key's basis, which is larger, shares the kernels of the transforms.
    rows = {"ntt": 4 * np + 62, "intt": 3 * np + 2 * 62}
    ntt, intt = mul["operations"]["ntt"], mul["operations"]["intt"]
    assert ntt["modular_mul"] == rows["ntt"] * n // 2 * log_n
    assert ntt["add_sub"] == rows["ntt"] * n * log_n
    assert intt["modular_mul"] == rows["intt"] * (n // 2 * log_n + n)
    assert intt["add_sub"] == rows["intt"] * n * log_n
    # One more term takes off the multiple of P, and one product for each prime finds it.
    _, icrt = per_launch(mul, "icrt")
    assert icrt["mul"] == n * (np + 1) * limbs + n * np


def test_emulation_multiplies_the_instructions_as_in_table_x():
    (mul,) = explain(HEAAN, "--target=avx512dq", PAPER, "--schedule=multiplier=pieced")["functions"]
    paper = {"crt": 155 / 27, "ntt": 48 / 17, "intt": 47 / 17, "icrt": 319 / 51}
    for role, ratio in paper.items():
        counts = mul["instructions"][role]
        assert 0.6 < counts["emulated"] / counts["native"] / ratio < 1.6
    # The paper's CRT takes 155M and 27M instructions for 2^16 * 19 * 43 products on 8 lanes.
    scale = 2**16 * 19 * 43 / mul["operations"]["crt"]["mul"]
    assert mul["instructions"]["crt"]["emulated"] * scale == approx(155e6, rel=0.1)
    assert mul["instructions"]["crt"]["native"] * scale == approx(27e6, rel=0.1)


def test_the_choices_and_bytes_of_a_transform():
    options = [EXAMPLES / "ntt.he", "-Dq=primes(N, [46, 46])", "--function=forward"]
    options += ["--target=avx512", "--schedule=radix=8"]
    (forward,) = explain(*options)["functions"]
    (kernel,) = forward["kernels"]
    listed = hec("primes", "--degree=4096", "--bits=46", "--count=2").stdout.split()
    assert kernel["primes"] == sorted(map(int, listed))
    assert kernel["bytes_read"] == kernel["bytes_written"] == 2 * 4096 * 8
    # IFMA takes three products and three additions for a butterfly.
    butterflies = 2 * 2048 * 12
    assert 6 <= forward["instructions"]["ntt"]["emulated"] / (butterflies / 8) < 8
    text = hec("explain", *options).stdout
    for choice in ["2 of 46 bits", "passes of 8x8x8x8 words", "shoup on 52 bits", "65.5 kB read"]:
        assert choice in text


def test_chunks_are_counted_without_those_that_are_skipped():
    (mul,) = explain(HEAAN, "--target=avx512")["functions"]
    rows, counts = 7 * 2**16, mul["operations"]
    # Four triangles of 8 chunks, and twice the top 10 of the 16 that a product with the key has.
    assert counts["convolve"]["mul"] == rows * (4 * 36 + 2 * 79)
    assert counts["ntt"]["modular_mul"] == rows * 5 * 8 * 16 // 2
    assert counts["intt"]["add_sub"] == rows * (8 + 2 * 10) * 16


def test_pairing_halves_the_products_but_not_the_instructions():
    (mul,) = explain(HEAAN, "--target=avx512", "-DN=1024", "--schedule=chunks=off")["functions"]
    # Two terms take two additions and the two halves of one product.
    vectors = mul["operations"]["crt"]["mul"] / 8
    assert 2 < mul["instructions"]["crt"]["emulated"] / vectors < 3


def test_loops_are_counted_by_their_trips(source):
    program = source("""
        let R = Ring(64, primes(64, [40]))
        export fn once(a: ntt R, b: ntt R) -> ntt R { return a * b }
        export fn many(a: ntt R, b: ntt [R; 100]) -> ntt [R; 100] {
          return map(fn(x) { return a * x }, b)
        }""")
    once, many = explain(program, "--target=avx2")["functions"]
    assert many["operations"]["pointwise"]["mul"] == 100 * 64
    one, hundred = (each["instructions"]["pointwise"]["emulated"] for each in (once, many))
    assert hundred > 30 * one


def test_a_gpu_has_operations_but_no_instructions():
    (forward, _) = explain(EXAMPLES / "ntt.he", "--target=cuda")["functions"]
    assert forward["operations"]["ntt"]["modular_mul"] == 2048 * 12
    assert forward["instructions"] == {}


def test_a_sweep_is_counted_and_drawn(tmp_path):
    plot = tmp_path / "my plot.svg"
    sweeps = ["--sweep=N=64,128", "--sweep=q=primes(N, [40, 40]),primes(N, [40])"]
    points = explain(EXAMPLES / "ntt.he", *sweeps, "--function=forward", f"--plot={plot}")
    assert points[1]["point"] == ["N=128", "q=primes(N, [40])"]
    counts = [point["functions"][0]["operations"]["ntt"]["modular_mul"] for point in points]
    assert counts == [2 * 32 * 6, 64 * 7]
    labels = [element.text for element in ElementTree.parse(plot).getroot()]
    assert {"N=64", "N=128", "ntt"} <= set(labels)
    table = hec("explain", HEAAN, *defines(N=64), "--sweep=logq=30,1200").stdout.splitlines()
    assert [line.split()[0] for line in table[2:]] == ["logq=30", "logq=1200"]


def test_mistakes(tmp_path):
    for options, message in [
        (["--sweep=N=64,128", "--sweep=q=97"], "'q' has 1 values and the first has 2"),
        (["--sweep=N"], "--sweep takes name=expr,..."),
        (["--sweep=M=1,2"], "'M'"),
        (["--plot=a.svg"], "--plot needs --sweep"),
        (["--sweep=N=64", "--plot=a.png"], "must end in .svg"),
        (["--target=gmp"], "no kernels to explain"),
    ]:
        done = hec("explain", EXAMPLES / "ntt.he", *options, status=1, cwd=tmp_path)
        assert message in done.stderr
