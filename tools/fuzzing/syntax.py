"""Programs as graphs of typed expressions, which can be printed and cut down."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from math import prod
from typing import Literal


@dataclass(frozen=True)
class Ring:
    """As a type, it stands for its elements."""

    # The name of a param.
    degree: str
    moduli: tuple[int, ...]
    cyclic: bool = False
    own_roots: bool = False
    # In a family, the ring has only the first `l + level` moduli.
    level: int | None = None

    @property
    def modulus(self) -> int:
        return prod(self.moduli)


@dataclass(frozen=True)
class Integers:
    """The type of integer polynomials."""

    degree: str


@dataclass(frozen=True)
class Array:
    item: "Type"
    size: int


@dataclass(frozen=True)
class Pair:
    first: "Type"
    second: "Type"


# An "odd" is an `int` that may serve in an automorphism.
Type = Ring | Integers | Array | Pair | Literal["int", "odd", "function"]


@dataclass(frozen=True, eq=False)
class Node:
    """`text` has {0}, {1}, ... for the inputs, and {R} for the node's own type."""

    type: Type
    text: str
    inputs: tuple["Node", ...] = ()
    # Only an argument of the export has these, and its text is its name.
    qualifiers: tuple[str, ...] | None = None
    # Those of a function, whose one input is what it returns.
    parameters: tuple["Node", ...] = ()


@dataclass(frozen=True)
class Export:
    name: str
    # Each with whether it leaves in NTT form.
    results: tuple[tuple[Node, bool], ...]
    # The values of `l`, in a family.
    members: tuple[int, ...] = ()

    def nodes(self) -> list[Node]:
        """Each once, and before its inputs."""
        order: dict[Node, None] = {}

        def visit(node: Node) -> None:
            if node not in order:
                for each in node.inputs:
                    visit(each)
                order[node] = None

        for node, _ in self.results:
            visit(node)
        return list(reversed(order))

    def rewrite(self, change: Callable[[Node], Node | None]) -> "Export":
        done: dict[Node, Node] = {}

        def visit(old: Node) -> Node:
            if old not in done:
                new = change(old) or old
                if new in old.inputs:
                    return visit(new)
                inputs, parameters = map(visit, new.inputs), map(visit, new.parameters)
                done[old] = replace(new, inputs=tuple(inputs), parameters=tuple(parameters))
            return done[old]

        return replace(self, results=tuple((visit(node), ntt) for node, ntt in self.results))


def innermost(type: Type) -> Type:
    return innermost(type.item) if isinstance(type, Array) else type


def number(value: int) -> str:
    is_power = value > 256 and value.bit_count() == 1
    return f"2**{value.bit_length() - 1}" if is_power else str(value)


def numbers(values: tuple[int, ...]) -> str:
    return f"[{', '.join(map(number, values))}]"


def _definition_of(ring: Ring) -> str:
    moduli = numbers(ring.moduli) if len(ring.moduli) > 1 else number(ring.modulus)
    if ring.level is not None:
        moduli = f"{numbers(ring.moduli)}[:l + {ring.level}]"
    options = ", cyclic=true" if ring.cyclic else ""
    if ring.own_roots:
        order = ring.degree if ring.cyclic else f"(2 * {ring.degree})"
        roots = (f"pow_mod({_non_square(q)}, {q - 1} // {order}, {q})" for q in ring.moduli)
        options += f", roots=[{', '.join(roots)}]"
    return f"Ring({ring.degree}, {moduli}{options})"


def _non_square(prime: int) -> int:
    return next(x for x in range(2, prime) if pow(x, prime // 2, prime) != 1)


class _Printer:
    def __init__(self) -> None:
        self.rings: dict[Ring, str] = {}
        self.count = 0

    def spell(self, type: Type) -> str:
        match type:
            case Ring():
                name = self.rings.setdefault(type, f"R{len(self.rings)}")
                return name if type.level is None else f"{name}(l)"
            case Array(item, size):
                return f"[{self.spell(item)}; {size}]"
        return "int"

    def define(self, node: Node, names: dict[Node, str], indent: str) -> Iterator[str]:
        if node in names:
            return
        if not node.inputs and node.text.isidentifier():
            names[node] = node.text
            return
        name = f"v{self.count}"
        self.count += 1
        if node.parameters:
            yield f"{indent}let {name} = fn({', '.join(each.text for each in node.parameters)}) {{"
            inner = dict(names)
            yield from self.define(node.inputs[0], inner, indent + "  ")
            yield f"{indent}  return {inner[node.inputs[0]]}\n{indent}}}"
        else:
            for each in node.inputs:
                yield from self.define(each, names, indent)
            own = self.spell(node.type) if "{R}" in node.text else ""
            yield f"{indent}let {name} = " + node.text.format(*map(names.get, node.inputs), R=own)
        names[node] = name

    def export(self, export: Export) -> Iterator[str]:
        arguments = {
            node.text: " ".join([f"{node.text}:", *node.qualifiers, self.spell(node.type)])
            for node in export.nodes()
            if node.qualifiers is not None
        }
        results = ", ".join("ntt " * ntt + self.spell(node.type) for node, ntt in export.results)
        family = f"[l in {list(export.members)}]" if export.members else ""
        listed = ", ".join(arguments.values())
        yield f"\nexport fn {export.name}{family}({listed}) -> ({results},) {{"
        self.count = 0
        names: dict[Node, str] = {}
        for node, _ in export.results:
            yield from self.define(node, names, "  ")
        yield f"  return ({', '.join(names[node] for node, _ in export.results)},)\n}}"


def without_loops(source: str) -> str:
    """The same program, with each `map` and `fold` written out. Even on `gmp`, loops pass through
    code that all targets share."""

    def write_out(found: re.Match[str]) -> str:
        name, kind = found[1], found[2]
        function, *arrays = found[3].split(", ")
        start = arrays.pop(0) if kind == "fold" else None
        items = ", ".join(f"{array}[i]" for array in arrays)
        steps = f"for i in range(len({arrays[0]}))"
        if not start:
            return f"let {name} = [{function}({items}) {steps}]"
        return f"let {name} = {start}; {steps} {{ {name} = {function}({name}, {items}) }}"

    return re.sub(r"let (\w+) = (map|fold)\((.*)\)", write_out, source)


def print_module(degree: int, exports: tuple[Export, ...]) -> str:
    printer = _Printer()
    bodies = [line for export in exports for line in printer.export(export)]
    rings = [
        f"let {name} = {_definition_of(ring)}"
        if ring.level is None
        else f"fn {name}(l) {{ return {_definition_of(ring)} }}"
        for ring, name in printer.rings.items()
    ]
    degrees = [f"param N = {degree}", "param M = max(N // 4, 2)"]
    return "\n".join([*degrees, *rings, *bodies, ""])
