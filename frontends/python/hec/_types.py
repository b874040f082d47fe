"""How Python writes the language's types. The builder alone says which of them are valid."""

import inspect
import sys
import typing
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from ._errors import CompileError
from ._native import Ring, Traced
from ._records import Record, fields_of


@dataclass(frozen=True)
class Array:
    """The type `[item; size]`, whose values are lists."""

    item: Any
    size: int

    def __repr__(self) -> str:
        return f"Array({spell(self.item)}, {self.size})"


@dataclass(frozen=True)
class Qualified:
    qualifier: Literal["ntt", "key", "secret"]
    type: Any

    def __repr__(self) -> str:
        return f"{self.qualifier}({spell(self.type)})"


@dataclass(frozen=True)
class RecordType:
    """A record with a type for each field. It is no instance, whose constructor expects values."""

    cls: type
    fields: dict[str, Any]

    def __repr__(self) -> str:
        fields = (f"{name}={spell(field)}" for name, field in self.fields.items())
        return f"{self.cls.__name__}({', '.join(fields)})"


def ntt(type: Any) -> Any:
    """The type of an argument or result that crosses the boundary in NTT form."""
    return Qualified("ntt", type)


def key(type: Any) -> Any:
    """The type of an argument that outlives calls, which `Kernel.bind` prepares once."""
    return Qualified("key", type)


def secret(type: Any) -> Any:
    """The type of an argument on which no branch or address may depend."""
    return Qualified("secret", type)


def spell(type: Any) -> str:
    return "int" if type is int else repr(type)


def resolve(annotation: Any, names: Mapping[str, Any]) -> Any:
    """The type that an annotation stands for. Text is evaluated among `names`."""
    match annotation:
        case str():
            return resolve(eval(annotation, dict(names)), names)
        case typing.ForwardRef():
            return resolve(annotation.__forward_arg__, names)
        case Array(item, size):
            return Array(resolve(item, names), size)
        case Qualified(qualifier, inner):
            return Qualified(qualifier, resolve(inner, names))
        case RecordType():
            return annotation
        case Record() if type(annotation).__name__ == "EncryptedType":
            return annotation
        case _ if typing.get_origin(annotation) is typing.Annotated:
            return resolve(typing.get_args(annotation)[1], names)
        case _ if typing.get_origin(annotation) is tuple:
            return resolve(typing.get_args(annotation), names)
        case type() if fields := fields_of(annotation):
            return _resolve_class(annotation, fields, names)
        case _ if fields := fields_of(type(annotation)):
            types = {field: resolve(getattr(annotation, field), names) for field in fields}
            return RecordType(type(annotation), types)
        case tuple() | list():
            return type(annotation)(resolve(item, names) for item in annotation)
    return annotation


def _resolve_class(cls: type, fields: tuple[str, ...], names: Mapping[str, Any]) -> Any:
    types = {}
    for base in reversed(cls.__mro__):
        home = getattr(sys.modules.get(base.__module__), "__dict__", {})
        for field, annotation in inspect.get_annotations(base).items():
            if field in fields:
                types[field] = resolve(annotation, {**names, **home})
    # Without types it is only a record's name, and the builder explains that.
    return RecordType(cls, {f: types[f] for f in fields}) if len(types) == len(fields) else cls


def _parts(type: Any) -> Iterable[Any]:
    match type:
        case Array(inner, _) | Qualified(_, inner):
            return [inner]
        case RecordType(_, fields):
            return fields.values()
        case tuple() | list():
            return type
    return []


def has_key(type: Any) -> bool:
    is_key = isinstance(type, Qualified) and type.qualifier == "key"
    return is_key or any(map(has_key, _parts(type)))


def items_of(value: Any, type: Any, path: str = "") -> Iterator[tuple[str, Any, Any]]:
    """The ring elements and ints of a value, each between its place and its declared type."""
    match type:
        case Qualified(_, inner):
            yield from items_of(value, inner, path)
        case RecordType(_, fields):
            for index, (name, inner) in enumerate(fields.items()):
                field = value[index] if isinstance(value, tuple | list) else getattr(value, name)
                yield from items_of(field, inner, f"{path}.{name}")
        case Array() | tuple() | list():
            types = [type.item] * type.size if isinstance(type, Array) else type
            if len(value) != len(types):
                raise ValueError(f"{path} must have {len(types)} items, not {len(value)}")
            for index, (item, inner) in enumerate(zip(value, types, strict=True)):
                yield from items_of(item, inner, f"{path}[{index}]")
        case _:
            yield path, value, type


def check_rings(value: Any, type: Any, path: str) -> None:
    """Refuses for an inlined kernel what a call of the compiled one would refuse."""
    for place, item, ring in items_of(value, type, path):
        if isinstance(ring, Ring) and not isinstance(item, int):
            try:
                fits = item.ring == ring
            except (AttributeError, CompileError):
                fits = False
            if not fits:
                raise TypeError(f"{place} must be an element of {ring!r}, not {item!r}")


def holds_traced(value: Any) -> bool:
    if fields := fields_of(type(value)):
        value = [getattr(value, field) for field in fields]
    if isinstance(value, tuple | list):
        return any(map(holds_traced, value))
    return isinstance(value, Traced)
