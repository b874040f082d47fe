"""Random well-typed exports. Each value is built from the top down, for a type and from fuel."""

from collections.abc import Callable
from dataclasses import replace
from random import Random

from .rings import Rings
from .syntax import Array, Export, Integers, Node, Pair, Ring, Type, innermost, number, numbers

LIFTS = ["centered({0})", "centered({0})", "unsigned({0})", "fast_lift({0})"]
# Each way to make a value, with its share.
Makers = list[tuple[float, Callable[[], Node]]]


class Generator:
    def __init__(self, random: Random, rings: Rings, most_fuel: int):
        self.random, self.world, self.most_fuel = random, rings, most_fuel
        self.has_ints = rings.settings.target != "hls"
        # Exports that declare a key of one name and type share its prepared form.
        self.keys: dict[tuple[Type, tuple[str, ...], int], Node] = {}

    def export(self, name: str) -> Export:
        random, world = self.random, self.world
        self.rings = list(world.all)
        self.known: list[Node] = []
        self.locals: list[Node] = []
        self.names = 0
        self.has_secrets = world.settings.has_secrets and not world.falls_back and self._if(0.2)
        members: tuple[int, ...] = ()
        choices = self.rings
        if world.chain in self.rings and self._if(0.06):
            levels = range(1, len(world.chain.moduli))
            members = tuple(sorted(random.sample(levels, min(len(levels), 2))))
            choices = [replace(world.chain, own_roots=False, level=level) for level in (0, 1)]
            self.rings += choices * 2
        results: list[tuple[Node, bool]] = []
        for _ in range(random.choice([1, 1, 1, 1, 2, 2, 3])):
            ring = random.choice(choices)
            type: Type = Array(ring, self._size()) if self._if(0.1) else ring
            fuel = random.randint(1, self.most_fuel) // (3 if results else 1)
            results.append((self.value(type, fuel), world.has_ntt(ring) and self._if(0.35)))
        return Export(name, tuple(results), members)

    def value(self, type: Type, fuel: int) -> Node:
        if fuel <= 0 or isinstance(type, str):
            return self._leaf(type)
        match type:
            case Ring():
                makers = self._arithmetic(type, fuel) + self._elements(type, fuel)
            case Integers():
                makers = self._arithmetic(type, fuel) + self._integers(type, fuel)
            case Array():
                makers = self._arrays(type, fuel)
            case Pair(first, second):
                makers = [(1, lambda: self._apply(type, "({0}, {1})", fuel + 1, first, second))]
        shares = [share for share, _ in makers]
        node = self.random.choices(makers, shares)[0][1]()
        self.known.append(node)
        return node

    def _if(self, chance: float) -> bool:
        return self.random.random() < chance

    def _size(self) -> int:
        may_be_long = self.world.degree <= 64 and not self.locals
        return self.random.choice([1, 2, 2, 3, 3, 4, 5] * 3 + [19, 70] * may_be_long)

    def _name(self, prefix: str) -> str:
        self.names += 1
        return f"{prefix}{self.names}"

    def _apply(self, type: Type, text: str, fuel: int, *inputs: Type) -> Node:
        fuels = [0] * len(inputs)
        takers = [index for index, each in enumerate(inputs) if not isinstance(each, str)]
        for _ in range(fuel - 1 if takers else 0):
            fuels[self.random.choice(takers)] += 1
        return Node(type, text, tuple(map(self.value, inputs, fuels)))

    def _leaf(self, type: Type) -> Node:
        for pool, chance in ((self.locals, 0.75), (self.known, 0.45)):
            if (found := [node for node in pool if node.type == type]) and self._if(chance):
                return self.random.choice(found)
        match type:
            case Integers(degree):
                node = self._lift(self._ring(degree), 0)
            case Pair() | Array(Integers() | Pair()):
                return self.value(type, 1)
            case _:
                node = self._argument(type)
        self.known.append(node)
        return node

    def _argument(self, type: Type, key_chance: float = 0.2) -> Node:
        ring = innermost(type)
        if not isinstance(ring, Ring):
            # The operands' maker knows an odd one by its name.
            return Node(type, self._name("g" if ring == "odd" else "n"), qualifiers=())
        chances = {
            "key": key_chance * (ring.level is None),
            "secret": 0.4 * self.has_secrets,
            "ntt": 0.35 * self.world.has_ntt(ring),
        }
        qualifiers = tuple(name for name, chance in chances.items() if self._if(chance))
        if "key" not in qualifiers:
            return Node(type, self._name("a"), qualifiers=qualifiers)
        key = Node(type, f"k{len(self.keys)}", qualifiers=qualifiers)
        return self.keys.setdefault((type, qualifiers, self.random.randrange(3)), key)

    def _ring(self, degree: str) -> Ring:
        """One that can be lifted, and often that of a value at hand."""
        near = [innermost(node.type) for node in self.locals * 4 + self.known[-3:]]
        rings = [r for r in [*self.rings, *near] if isinstance(r, Ring) and r.degree == degree]
        plain = [ring for ring in rings if not ring.cyclic]
        return self.random.choice(plain or [replace(self.world.chain, degree=degree)])

    def _constant(self, ring: Ring) -> str:
        random, q = self.random, ring.modulus
        near = [q - 1, q, q // 2, random.choice(ring.moduli)]
        wide = [1 << self.world.width(), random.getrandbits(self.world.width())]
        value = random.choice([0, 1, 2, 3, random.getrandbits(20), *near, *wide])
        return f"(-{number(value)})" if self._if(0.3) else number(value)

    def _arithmetic(self, type: Ring | Integers, fuel: int) -> Makers:
        """What elements and integer polynomials both have."""
        random, turn = self.random, 4 * self.world.degree
        ring = type if isinstance(type, Ring) else self._ring(type.degree)
        moves = not (isinstance(type, Ring) and type.cyclic)
        sign = random.choice("+-**")

        def apply(text: str, *inputs: Type) -> Callable[[], Node]:
            return lambda: self._apply(type, text, fuel, *inputs)

        def products() -> Node:
            count = random.choice([2, 2, 3, 5, 9])
            terms = (f"{random.choice('+-')} {{{2 * i}}} * {{{2 * i + 1}}}" for i in range(count))
            return self._apply(type, " ".join(terms).lstrip("+ "), fuel, *[type] * (2 * count))

        def item() -> Node:
            size = self._size()
            return apply(f"{{0}}[{random.randrange(size)}]", Array(type, size))()

        shift = random.choice([0, 1, -1, turn // 4, random.randint(-turn, turn)])
        power = random.choice([1, -1, 5, 5, 5, random.randint(-turn, turn) | 1])
        return [
            (3, apply("{0} + {1}", type, type)),
            (3, apply("{0} - {1}", type, type)),
            (5, apply("{0} * {1}", type, type)),
            (1, products),
            (1, apply("-{0}", type)),
            (0.3, apply(f"{{0}} ** {random.randint(1, 3)}", type)),
            (2, apply(f"{{0}} {sign} {self._constant(ring)}", type)),
            (0.5, apply(f"{self._constant(ring)} - {{0}}", type)),
            (self.has_ints, apply(f"{{0}} {sign} {{1}}", type, "int")),
            (moves, apply(f"shift({{0}}, {shift})", type)),
            (moves * 1.5, apply(f"automorphism({{0}}, {power})", type)),
            (moves * self.has_ints * 0.7, apply("shift({0}, {1})", type, "int")),
            (moves * self.has_ints * 0.7, apply("automorphism({0}, {1})", type, "odd")),
            (1.5, lambda: Node(type, "sum({0})", (self.value(Array(type, self._size()), fuel),))),
            (0.4, item),
        ]

    def _elements(self, ring: Ring, fuel: int) -> Makers:
        wider = [other for other in self.rings if self._reduces(other, ring)]
        source = self.random.choice(wider or [ring])
        lifts = not ring.cyclic

        def reduced(integers: Node) -> Node:
            return Node(ring, "{R}({0})", (integers,))

        def field() -> Node:
            other = self.random.choice([ring, self.random.choice(self.rings)])
            pair = self._fold(Pair(ring, other), fuel)
            self.known.append(Node(other, "{0}[1]", (pair,)))
            return Node(ring, "{0}[0]", (pair,))

        return [
            (10 * lifts, lambda: reduced(self.value(Integers(ring.degree), fuel - 1))),
            (4 * lifts, lambda: reduced(self._scaled_down(source, ring, fuel))),
            (2 * bool(wider), lambda: self._apply(ring, "{R}({0})", fuel, source)),
            (1.5 * lifts * (ring.level is None), lambda: self._digit_sum(ring, fuel)),
            (1.5, lambda: self._fold(ring, fuel)),
            (0.5, field),
            (0.3, lambda: Node(ring, f"{{R}}({self._constant(ring)})")),
            (0.2 * self.has_ints, lambda: self._apply(ring, "{R}({0})", fuel, "int")),
        ]

    @staticmethod
    def _reduces(source: Ring, ring: Ring) -> bool:
        if source == ring or (source.degree, source.cyclic) != (ring.degree, ring.cyclic):
            return False
        if source.level is not None:
            return ring.level is not None and ring.level < source.level
        return source.modulus % ring.modulus == 0

    def _integers(self, type: Integers, fuel: int) -> Makers:
        ring = self._ring(type.degree)

        def data() -> Node:
            top = self.random.choice([2, 3, ring.modulus, 1 << self.world.width()]) + 1
            item = f"pow_mod({self.random.getrandbits(64)}, i + 1, {top})"
            low = self.random.choice([0, top // 2, top])
            return Node(type, f"poly([{item} - {low} for i in range({type.degree})])")

        return [
            (10, lambda: self._lift(ring, fuel)),
            (7, lambda: self._divide(self.value(type, fuel - 1), self._divisor(ring))),
            (2, lambda: self._scaled_product(ring, fuel)),
            (1, data),
        ]

    def _lift(self, ring: Ring, fuel: int) -> Node:
        return Node(Integers(ring.degree), self.random.choice(LIFTS), (self.value(ring, fuel),))

    def _divisor(self, ring: Ring) -> str:
        random, bits = self.random, ring.modulus.bit_length()
        if ring.level is not None:
            return f"{numbers(ring.moduli)}[l]"
        own = [ring.modulus, ring.moduli[-1], self.world.part_of(ring).modulus]
        powers = [1 << random.randint(0, bits), 1 << self.world.width()]
        others = [random.randint(1, 12), random.getrandbits(bits) + 1, ring.moduli[0] ** 2]
        return number(random.choice(own * 2 + powers * 2 + others + [6 * ring.moduli[0]]))

    def _divide(self, dividend: Node, divisor: str) -> Node:
        name = self.random.choice(["round_div", "round_div", "floor_div"])
        return Node(dividend.type, f"{name}({{0}}, {divisor})", (dividend,))

    def _scaled_product(self, ring: Ring, fuel: int) -> Node:
        """As in BFV's product, and in HEAAN's product with a key."""
        other = self.random.choice([ring, self._ring(ring.degree)])
        factors = (self._lift(ring, (fuel - 1) // 2), self._lift(other, 0))
        text = self.random.choice(["", "", "2 * ", "65537 * "]) + "({0} * {1})"
        return self._divide(Node(factors[0].type, text, factors), self._divisor(other))

    def _scaled_down(self, source: Ring, ring: Ring, fuel: int) -> Node:
        """A rescale or a mod-down."""
        if source == ring:
            return self._scaled_product(ring, fuel)
        is_fixed = ring.level is None
        divisor = number(source.modulus // ring.modulus) if is_fixed else self._divisor(ring)
        if self._if(0.4):
            return self._divide(self._lift(source, fuel - 1), divisor)
        inner = self._digit_sum(source, fuel - 1) if source.level is None else self._leaf(source)
        return self._divide(Node(Integers(ring.degree), "centered({0})", (inner,)), divisor)

    def _digit_sum(self, ring: Ring, fuel: int) -> Node:
        """The heart of a key switch: digits, raised into `ring` and multiplied by keys."""
        random = self.random
        parts = [other for other in self.rings if self._reduces(ring, other)]
        source = random.choice([part for part in parts if part.level is None] or [ring])
        whole, lift = self.value(source, fuel - 1), random.choice(LIFTS)
        size = -(-len(source.moduli) // random.randint(1, 4))
        turn = random.choice(["{0}", "{0}", "automorphism({0}, 5)"])
        terms = []
        for first in range(0, len(source.moduli), size):
            group = replace(source, moduli=source.moduli[first : first + size])
            digit = Node(Integers(ring.degree), lift, (Node(group, "{R}({0})", (whole,)),))
            raised = Node(ring, turn.format("{R}({0})"), (digit,))
            self.known.append(raised)
            terms.append(Node(ring, "{0} * {1}", (raised, self._argument(ring, 0.8))))
        return Node(ring, " + ".join(f"{{{i}}}" for i in range(len(terms))), tuple(terms))

    def _arrays(self, type: Array, fuel: int) -> Makers:
        item, size = type.item, type.size
        is_stored = not isinstance(innermost(item), Integers | Pair)
        listed = f"[{', '.join(f'{{{i}}}' for i in range(size))}]"
        cut, length = self.random.choice([("1:", size + 1), ("::2", 2 * size), ("::-1", size)])

        def column() -> Node:
            other = self.random.choice([item, self.random.choice(self.rings)])
            rows = Array(self.random.choice([Pair(other, item), Array(item, 2)]), size)
            node = self.value(rows, fuel - 1)
            if isinstance(rows.item, Pair):
                self.known.append(Node(Array(other, size), "[row[0] for row in {0}]", (node,)))
            return Node(type, "[row[1] for row in {0}]", (node,))

        if isinstance(item, str):
            odd = f"range(-3, {2 * size - 3}, 2)"
            return [(1, lambda: self._argument(type)), (1, lambda: Node(type, odd))]
        return [
            (8, lambda: self._loop("map", type, item, None, size, fuel)),
            (size <= 5, lambda: self._apply(type, listed, fuel, *[item] * size)),
            (is_stored, lambda: self._apply(type, f"{{0}}[{cut}]", fuel, Array(item, length))),
            (fuel > 1, column),
            (0.5 * is_stored * (size <= 3), lambda: self._fold(type, fuel)),
        ]

    def _fold(self, type: Type, fuel: int) -> Node:
        if isinstance(type, Ring) and self._if(0.4):
            start = Node(type, "{R}(0)")
        else:
            start = self._leaf(type)
        return self._loop("fold", type, type, start, self._size(), fuel)

    def _loop(
        self, name: str, type: Type, returned: Type, start: Node | None, size: int, fuel: int
    ) -> Node:
        random = self.random
        leaf = innermost(returned.first if isinstance(returned, Pair) else returned)
        degree = leaf.degree if isinstance(leaf, Ring | Integers) else "N"
        ring = leaf if isinstance(leaf, Ring) else self._ring(degree)
        kinds: list[Type] = [*[ring] * 7, self._ring(degree), Array(ring, 2), Integers(degree)]
        if self.has_ints:
            kinds += ["int", "odd"]
        items = random.choices(kinds, k=random.choice([1, 2, 2, 3]))
        # Fuel runs out even where a list's items need a loop of their own.
        arrays = [
            self.value(Array(item, size), random.choice([0, 0, 0, fuel // 2]))
            if fuel > 1 or not isinstance(item, Integers)
            else self._leaf(Array(ring, size))
            for item in items
        ]
        types = [array.type.item for array in arrays if isinstance(array.type, Array)]
        parameters = [Node(each, self._name("x")) for each in [returned] * bool(start) + types]

        outer = self.known, self.locals
        self.known, self.locals = list(self.known), self.locals + parameters
        for parameter in parameters:
            match parameter.type:
                case Pair(first, second):
                    self.locals.append(Node(first, "{0}[0]", (parameter,)))
                    self.locals.append(Node(second, "{0}[1]", (parameter,)))
                case Array(item, _):
                    self.locals.append(Node(item, "{0}[-1]", (parameter,)))
        inside = random.choice([0, *[max(fuel - 1, 1)] * 9])
        body = self._step(returned, parameters[0] if start else None, inside)
        self.known, self.locals = outer

        function = Node("function", "", (body,), parameters=tuple(parameters))
        inputs = (function, *([start] if start else []), *arrays)
        return Node(type, f"{name}({', '.join(f'{{{i}}}' for i in range(len(inputs)))})", inputs)

    def _step(self, type: Type, carried: Node | None, fuel: int) -> Node:
        """What a loop's function returns. Sums of products have lowerings of their own."""
        if not isinstance(type, Ring | Integers) or self._if(0.6):
            return self.value(type, fuel)
        term = self._apply(type, "{0} * {1}", fuel, type, type)
        sign = self.random.choice("++-")
        return Node(type, f"{{0}} {sign} {{1}}", (carried, term)) if carried else term
