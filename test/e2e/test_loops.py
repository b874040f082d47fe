"""Loops, constants and families: `gmp` against plain integers, and each other target against it."""

import random
from functools import reduce

import pytest
import reference as ref
from harness import EMULATED_CUDA, EXAMPLES, TARGETS, Program, build_app, execute, hec

N = 64
BASIS = ref.primes(N, [30, 30])
Q, T = BASIS[0] * BASIS[1], 2**32
WEIGHTS = [(-3) ** i for i in range(N)]

LOOPS = """
let R = Ring(64, primes(64, [30, 30]))
let T = Ring(64, 2**32)
let weights = poly([(-3)**i for i in range(64)])
record Pair { a, b }

fn dot(xs, ys) { return sum(map(fn(x, y) { return x * y }, xs, ys)) }

export fn matrix(m: key [[R; 3]; 2], v: [R; 3], c: R) -> [R; 2] {
  return map(fn(row) { return dot(row, v) + c * R(weights) }, m)
}

export fn horner(x: R, cs: [R; 3]) -> Pair { a: R, b: R } {
  return fold(fn(p, c) { return Pair(p.a * x + c, p.a) }, Pair(R(0), x), cs[::-1])
}

export fn wide(xs: [R; 9], cs: [R; 2]) -> [R; 9] {
  return fold(fn(acc, c) { return map(fn(x) { return x * c }, acc) }, xs, cs)
}

export fn exact(ts: [T; 5], t: secret T) -> T {
  let z = round_div(centered(t), 4)
  return T(floor_div(sum(map(fn(x) { return centered(x) * z + weights }, ts)), 2**40))
}

export fn torus(ts: [T; 5], ks: key [T; 5]) -> T { return dot(ts, ks) }

export fn levels[l in [1, 2]](xs: ntt [Ring(64, R.moduli[:l]); 2 * l], k: key [R; 4]) {
  return sum(map(fn(x, y) { return x * x.ring(y) }, xs, k[:2 * l]))
}

export fn rotate(acc: [T; 2], steps: [int; 3], rows: key [[[T; 2]; 2]; 3]) -> [T; 2] {
  return fold(fn(acc, k, key_rows) {
    let digits = [round_div(centered(shift(c, k) - c), 2**24) for c in acc]
    let terms = [[d * centered(x) for x in row] for (d, row) in zip(digits, key_rows)]
    return [acc[j] + T(sum([term[j] for term in terms])) for j in range(2)]
  }, acc, steps, rows)
}
"""

rng = random.Random(5)


def elements(count, q, n=N):
    return [[rng.randrange(q) for _ in range(n)] for _ in range(count)]


def test_loops_mean_what_plain_integers_give(source):
    program = Program(source(LOOPS))

    def run(function, **operands):
        return program.run(function, operands, "--target=gmp")

    xs, cs, ts, ks = elements(9, Q), elements(3, Q), elements(5, T), elements(12, T)
    x, t = xs[8], ks[5]
    rows = [ref.add(ref.dot(xs[i : i + 3], cs), ref.mul(x, WEIGHTS)) for i in (0, 3)]
    assert run("matrix", m=xs[:6], v=cs, c=x) == [[ref.reduce(row, Q) for row in rows]]

    last = ref.add(ref.mul(cs[2], x), cs[1])
    wanted = [ref.add(ref.mul(last, x), cs[0]), last]
    assert run("horner", x=x, cs=cs) == [ref.reduce(each, Q) for each in wanted]

    products = [ref.reduce(reduce(ref.mul, cs[:2], each), Q) for each in xs]
    assert run("wide", xs=xs, cs=cs[:2]) == [products]

    z = ref.round_div(ref.centered(t, T), 4)
    total = ref.add(*(ref.add(ref.mul(ref.centered(each, T), z), WEIGHTS) for each in ts))
    assert run("exact", ts=ts, t=t) == [ref.reduce(ref.floor_div(total, 2**40), T)]
    assert run("torus", ts=ts, ks=ks[:5]) == [ref.reduce(ref.dot(ts, ks[:5]), T)]

    acc, steps = ts[:2], [5, -70, 2**62 + 1]
    for i, k in enumerate(steps):
        changes = [ref.add(ref.shift(c, k % (2 * N)), [-v for v in c]) for c in acc]
        digits = [ref.round_div(ref.centered(c, T), 2**24) for c in changes]
        terms = [ref.dot(digits, ks[4 * i + j : 4 * i + 4 : 2]) for j in range(2)]
        acc = [ref.reduce(ref.add(c, term), T) for c, term in zip(acc, terms, strict=True)]
    assert run("rotate", acc=ts[:2], steps=steps, rows=ks) == [acc]


@pytest.mark.parametrize(
    "options",
    [TARGETS["avx512"], [*TARGETS["c"], "--word=32"], EMULATED_CUDA],
    ids=["avx512", "c", "cuda"],
)
def test_targets_match_gmp(source, options):
    path = source(LOOPS)
    for fill in ["random", "max"]:
        done = hec("run", path, *options, "--check", f"--fill={fill}")
        assert done.stdout.count("matches gmp") == 8
        assert done.stderr == ""


def test_tour():
    n, chain = 16, ref.primes(16, [40] * 3)
    q = chain[0] * chain[1] * chain[2]
    program = Program(EXAMPLES / "tour.he", N=n)
    query, table = elements(512, q, n), elements(512, q, n)
    a, b, s = query[0], query[1], elements(1, 3, n)[0]
    steps = [rng.randrange(-(2**63), 2**63) for _ in range(630)]

    def spin(acc, k):
        return ref.reduce(ref.add(ref.shift(acc, k % (2 * n)), [-c for c in acc]), q)

    for function, operands, wanted in [
        ("weigh", {"a": a}, reduce(ref.mul, [a] * 3, [(-1) ** i for i in range(n)])),
        ("phase", {"c_c0": a, "c_c1": b, "s": s}, ref.add(a, ref.mul(b, ref.centered(s, 3)))),
        ("lookup", {"query": query, "table": table}, ref.dot(query, table)),
        ("spin", {"a": a, "steps": steps}, reduce(spin, steps, a)),
    ]:
        assert program.run(function, operands, "--target=c") == [ref.reduce(wanted, q)], function
    for level, modulus in [(1, chain[0]), (2, chain[0] * chain[1]), (3, q)]:
        entries = [x * y % modulus for x, y in zip(a, b, strict=True)]
        assert program.run(f"masked[{level}]", {"a": a, "mask": b}, "--target=c") == [entries]


def test_naming_a_member():
    tour = [EXAMPLES / "tour.he", "-DN=16", "--target=c"]
    lines = hec("run", *tour, "--function=masked").stdout.splitlines()
    assert [line.split(":")[0] for line in lines] == ["masked[1]", "masked[2]", "masked[3]"]
    error = hec("run", *tour, "--function=masked[4]", status=1).stderr
    assert "there is no export 'masked[4]'" in error and "masked[3]" in error


def test_code_does_not_grow_with_the_count(source):
    path = source(
        "param n = 1\nlet R = Ring(64, 257)\n"
        "export fn f(a: [R; n], b: [R; n]) { return sum(map(fn(x, y) { return x * y }, a, b)) }"
    )
    few, many = (hec("compile", path, f"-Dn={n}", "--emit=loops").stdout for n in (3, 4095))
    assert few.count("\n") == many.count("\n")


FAMILY = """
let q = [12289, 40961]
let table = poly(load("table.txt"))

export fn scale[l in [1, 2]](a: Ring(2048, q[:l]), k: key Ring(2048, q)) {
  return a * a.ring(k) + a.ring(table)
}
"""

CALLER = r"""
#include "prog.h"
#include <stdio.h>

static uint64_t a[2 * PROG_SCALE_A_WORDS(2)], k[PROG_PREPARE_K_K_WORDS], out[2 * 4096];

int main(void) {
  hec_context *context;
  hec_key *key;
  a[0] = 2, a[2048] = 3, k[0] = 5, k[2048] = 7;
  if (prog_create(1, &context) || prog_prepare_k(context, k, &key)) return 1;
  if (prog_scale(context, 2, out, a, key)) return 2;
  printf("%d %d %d\n", (int)out[0], (int)out[2048], (int)out[4095]);
  if (prog_scale_batch(context, 2, 1, out, a, key)) return 3;
  printf("%d %d %d\n", (int)out[0], (int)out[2048], PROG_SCALE_RESULT_WORDS(1));
  puts(hec_status_message(prog_scale(context, 3, out, a, key)));
  hec_key_destroy(key);
  prog_destroy(context);
}
"""


def test_family_and_data_file_from_c(source, tmp_path):
    numbers = "\r\n".join(str(100 + i) for i in range(2048))
    (tmp_path / "table.txt").write_bytes(b"\xef\xbb\xbf" + numbers.encode())
    hec("compile", source(FAMILY), "--target=c", "-o", tmp_path / "prog")
    (data,) = (tmp_path / "prog" / "data").iterdir()
    assert data.read_text().count(",") == 2048
    source(CALLER, "main.c")
    build_app(tmp_path, "main.c", ["prog"])
    assert execute(tmp_path / "build" / "app").stdout.splitlines() == [
        "110 121 2147",
        "110 115 2048",
        "the family of exports has no member with this index",
    ]
