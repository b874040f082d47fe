"""Targets, schedules and degrees, and what each choice rules out."""

from dataclasses import dataclass, field
from random import Random

# With their shares of the modules.
TARGETS = {"avx512": 5, "avx2": 4, "avx512dq": 2, "c": 3, "cuda": 3, "hls": 2}

ALGORITHMS = "dit dif flat pease pease_nc stockham six_step"
# The values that are not the default.
SCHEDULES = {
    "reorder": "off",
    "delay_modulo": "off",
    "fuse": "off",
    "transpose": "off",
    "radix": "2 4 8 16 32 8x4 2x16 4x2x8",
    "ntt": ALGORITHMS,
    "reduction": "montgomery barrett dhem_quisquater better_barrett builtin",
    "butterfly": "lazy eager",
    "scaling": "final butterfly twiddle",
    "multiplier": "pieced",
    "conversion": "crt",
    "reduce_every": "1 2 3 16",
    "chunks": "off 1 2 3 4 6",
    "icrt": "shared local strided",
    "accumulate": "carry",
    "ntt_kernels": "hybrid passes",
}
HLS_SCHEDULES = {
    "ntt": ALGORITHMS,
    "reduction": "barrett window",
    "conversion": "crt",
    "residue_units": "2 3 7",
    "butterflies": "1 2 4 16",
    "lift_lanes": "1 2 4 16",
    "banking": "off",
    "vendor": "catapult",
}
# So large that no design is refused for its size.
HLS_PART = {"dsps": "1000000", "brams": "1000000"}


@dataclass(frozen=True)
class Build:
    """How generated code is compiled and run."""

    targets: tuple[str, ...]
    # For code that hec builds and loads itself.
    variables: dict[str, str] = field(default_factory=dict)
    # For a folder that is built into a program of its own, which starts after `launcher`.
    flags: str = ""
    launcher: str = ""


CPU_PATHS = ("avx512", "avx2", "avx512dq", "c")
BUILDS = {
    # hec always asks for -O2, so clang is told to edit its own command line.
    "quick": Build(tuple(TARGETS), {"CC": "clang-22", "CCC_OVERRIDE_OPTIONS": "#O0"}),
    "clang": Build(tuple(TARGETS), {"CC": "clang-22"}),
    "gcc": Build(tuple(TARGETS), {"CC": "gcc"}),
    "asan": Build(CPU_PATHS, flags="-O0 -fsanitize=address,undefined -fno-sanitize-recover=all"),
    "tsan": Build(CPU_PATHS, flags="-O0 -fsanitize=thread"),
    "haswell": Build(
        ("cpu", "avx2", "c"), flags="-O2 -static", launcher="qemu-x86_64 -cpu Haswell"
    ),
    "aarch64": Build(
        ("cpu", "avx2"), flags="-O2 -static --target=aarch64-linux-gnu", launcher="qemu-aarch64"
    ),
}


@dataclass(frozen=True)
class Settings:
    target: str
    schedule: dict[str, str] = field(default_factory=dict)
    word: int = 64
    threads: int = 1
    # A key of `BUILDS`.
    build: str = "quick"

    @property
    def has_fallback(self) -> bool:
        return self.target not in ("cuda", "hls") and self.build != "aarch64"

    @property
    def has_secrets(self) -> bool:
        return self.target != "hls" and self.schedule.get("reduction") != "builtin"

    def transforms_with(self, prime: int) -> bool:
        reduction = self.schedule.get("reduction", "shoup")
        if reduction == "dhem_quisquater" and 1 << 60 < prime < 1 << 62:
            return False
        is_barrett = reduction in ("barrett", "dhem_quisquater", "better_barrett")
        is_lazy = is_barrett and self.schedule.get("butterfly") == "lazy"
        return not is_lazy or 2 * prime * prime < 4 ** prime.bit_length()


def choose_settings(random: Random, target: str, build: str) -> Settings:
    options = HLS_SCHEDULES if target == "hls" else SCHEDULES
    names = random.sample(list(options), random.choice([0, 0, 0, 1, 1, 2, 3, 5]))
    schedule = {name: random.choice(options[name].split()) for name in names}
    if target != "hls" and random.random() < 0.1:
        # Left to itself, hec cuts only long coefficients.
        schedule["chunks"] = random.choice("123")
    if schedule.get("ntt_kernels") == "hybrid":
        schedule.pop("ntt", None)
    if target == "hls":
        schedule |= HLS_PART
    elif random.random() < 0.2:
        schedule["assert_bounds"] = "on"
    return Settings(target, schedule, random.choice([64, 64, 32]), random.choice([1, 3]), build)


def choose_degree(random: Random, target: str) -> int:
    # Below 64, the vector paths run the code of `c`. Above 4096, an NTT has several blocks.
    small = 8 if target in ("c", "cuda", "hls") else 1
    shares = [small] * 5 + [24, 10, 16, 6, 2, 1, 1, 3, 1]
    if target == "hls":
        shares = [*shares[:5], 3, 1]
    return 2 << random.choices(range(len(shares)), shares)[0]
