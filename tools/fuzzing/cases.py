"""Random modules, and smaller ones that fail in the same way."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from random import Random

from .programs import Generator
from .rings import Rings
from .settings import HLS_PART, Settings, choose_degree, choose_settings
from .syntax import Array, Export, Node, Pair, Ring, Type, innermost, print_module
from .trial import Bench, Outcome, Trial


@dataclass(frozen=True)
class Case:
    degree: int
    exports: tuple[Export, ...]
    settings: Settings
    seed: int

    @property
    def trial(self) -> Trial:
        return Trial(print_module(self.degree, self.exports), self.settings, self.seed)

    def without(self, name: str | None) -> "Case":
        return replace(self, exports=tuple(each for each in self.exports if each.name != name))


@dataclass(frozen=True)
class Recipe:
    """What the modules of one search have in common."""

    build: str = "quick"
    # The exports of a module, and about the most operations on the way to a result.
    size: int = 24
    fuel: int = 6
    # Empty for all.
    degrees: tuple[int, ...] = ()

    def make(self, seed: int, target: str) -> Case:
        random = Random(seed)
        settings, degree = (
            choose_settings(random, target, self.build),
            choose_degree(random, target),
        )
        if self.build == "tsan":
            # A small launch stays on the calling thread.
            settings, degree = replace(settings, threads=3), max(degree, 4096)
        degree = random.choice(self.degrees or [degree])
        generator = Generator(random, Rings(random, settings, degree), self.fuel)
        # Running these costs more than compiling them.
        is_slow = degree >= (64 if target == "hls" else 2048)
        count = -(-self.size // 4) if is_slow else self.size
        return Case(degree, tuple(generator.export(f"f{i}") for i in range(count)), settings, seed)


def shrink(bench: Bench, case: Case, outcome: Outcome) -> tuple[Case, Outcome]:
    """Takes each cut that keeps the symptom. A cut that is ill-typed has another, so none is."""
    tried = [case.trial]
    # After a gain the search goes on from where it was, and only then starts over.
    first = 0
    while True:
        for place, smaller in islice(enumerate(_cuts(case, outcome.export)), first, None):
            if (trial := smaller.trial) in tried:
                continue
            tried.append(trial)
            if (found := bench.run(trial)).symptom == outcome.symptom:
                first = place if len(case.exports) == 1 else 0
                case, outcome = smaller, found
                break
        else:
            if not first:
                return case, outcome
            first = 0


def _cuts(case: Case, suspect: str | None) -> Iterator[Case]:
    exports, settings = case.exports, case.settings
    if len(exports) > 1:
        if alone := tuple(each for each in exports if each.name == suspect):
            yield replace(case, exports=alone)
        size = len(exports)
        while size := size // 2:
            for first in range(0, len(exports), size):
                yield replace(case, exports=exports[:first] + exports[first + size :])
    for index, export in enumerate(exports):
        for smaller in _cuts_of(export):
            yield replace(case, exports=(*exports[:index], smaller, *exports[index + 1 :]))
    for name in sorted(settings.schedule.keys() - HLS_PART.keys()):
        schedule = {key: value for key, value in settings.schedule.items() if key != name}
        yield replace(case, settings=replace(settings, schedule=schedule))
    yield replace(case, settings=replace(settings, word=64))
    yield replace(case, settings=replace(settings, threads=1))
    for degree in (2, 64, case.degree // 2):
        if 2 <= degree < case.degree:
            yield replace(case, degree=degree)
    rings = {innermost(node.type): None for export in exports for node in export.nodes()}
    for modulus in {q: None for ring in rings if isinstance(ring, Ring) for q in ring.moduli}:
        yield replace(case, exports=tuple(_without_modulus(each, modulus) for each in exports))


def _cuts_of(export: Export) -> Iterator[Export]:
    results, nodes = export.results, export.nodes()
    for index, (node, _) in enumerate(results):
        if len(results) > 1:
            yield replace(export, results=results[:index] + results[index + 1 :])
        yield replace(export, results=(*results[:index], (node, False), *results[index + 1 :]))
    for node in nodes[1:]:
        if len(results) == 1 and node.inputs and isinstance(innermost(node.type), Ring):
            yield replace(export, results=((node, False),))
    for index, node in enumerate(nodes):
        stand_ins = [each for each in node.inputs if each.type == node.type]
        if node.inputs and isinstance(innermost(node.type), Ring):
            fresh = f"b{index}_{len(nodes)}"
            stand_ins.insert(0, Node(node.type, fresh, qualifiers=()))
        for qualifier in node.qualifiers or ():
            kept = tuple(each for each in node.qualifiers or () if each != qualifier)
            stand_ins.append(replace(node, qualifiers=kept))
        for stand_in in stand_ins:
            yield export.rewrite({node: stand_in}.get)


def _without_modulus(export: Export, modulus: int) -> Export:
    def cut(type: Type) -> Type:
        match type:
            case Ring(moduli=moduli):
                return replace(type, moduli=tuple(q for q in moduli if q != modulus) or moduli)
            case Array(item, size):
                return Array(cut(item), size)
            case Pair(first, second):
                return Pair(cut(first), cut(second))
        return type

    return export.rewrite(lambda node: replace(node, type=cut(node.type)))
