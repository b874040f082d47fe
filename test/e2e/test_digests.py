"""HE Mul at full size, against what the HEAAN library computes."""

import json
from pathlib import Path

import pytest
import reference as ref
from harness import EMULATED_CUDA, EXAMPLES, TARGETS, Program

CASES = json.loads(Path(__file__).with_name("heaan_mul.json").read_text())["cases"]


@pytest.mark.parametrize("target", ["avx512", "avx2", "c", "cuda"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["label"])
def test_heaan_digest(case, target):
    program = Program(EXAMPLES / "heaan_mul.he", logq=case["logq"])
    operands = {
        name: ref.seeded(f"{case['label']}/{name}", ring.degree, ring.modulus.bit_length() - 1)
        for name, ring in program.arguments["mul"].items()
    }
    results = program.run("mul", operands, *(TARGETS | {"cuda": EMULATED_CUDA})[target])
    assert ref.digest(results, case["logq"]) == case["sha256"]
    assert program.remarks == ""
