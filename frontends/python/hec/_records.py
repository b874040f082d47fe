"""Which Python classes are records, and the classes of the records that .he files declare."""

import copyreg
import dataclasses
import functools
from collections.abc import Iterator
from typing import Any, ClassVar


class _RecordClass(type):
    """Lets a class that was made at run time pickle as its name and fields."""


class Record(metaclass=_RecordClass):
    """A value of a `record` that a .he file declares. It has its fields, and unpacks into them."""

    __module__ = "hec"
    _fields: ClassVar[tuple[str, ...]] = ()

    def __init__(self, /, *values: Any, **named: Any):
        given = dict(zip(self._fields, values, strict=False), **named)
        if len(values) + len(named) != len(self._fields) or set(given) != set(self._fields):
            raise TypeError(f"{type(self).__name__} takes the fields {', '.join(self._fields)}")
        vars(self).update(given)

    def __getattr__(self, name: str) -> Any:
        fields = ", ".join(self._fields)
        raise AttributeError(f"{type(self).__name__} has no {name!r}; it has {fields}")

    def __iter__(self) -> Iterator[Any]:
        return (getattr(self, field) for field in self._fields)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(self) == vars(other)

    def __repr__(self) -> str:
        fields = (f"{field}={getattr(self, field)!r}" for field in self._fields)
        return f"{type(self).__name__}({', '.join(fields)})"


@functools.cache
def record_class(name: str, fields: tuple[str, ...]) -> type:
    return _RecordClass(name, (Record,), {"_fields": fields, "__match_args__": fields})


def fields_of(cls: type) -> tuple[str, ...] | None:
    """The fields of a dataclass, a named tuple or a `Record`. None for any other class."""
    if dataclasses.is_dataclass(cls):
        return tuple(field.name for field in dataclasses.fields(cls) if field.init)
    fields: tuple[str, ...] | None = getattr(cls, "_fields", None)
    return fields


def _reduce_class(cls: Any) -> Any:
    return (record_class, (cls.__name__, cls._fields)) if cls._fields else cls.__name__


copyreg.pickle(_RecordClass, _reduce_class)
