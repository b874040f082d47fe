"""Prints the least seconds of a call through the Python package. interfaces.py runs it."""

import functools
import json
import sys
import timeit
from typing import Any

import hec
from hec._types import Qualified, RecordType, has_key

program, function, params, target, word, seconds = json.loads(sys.argv[1])
sampler = hec.Sampler(seed=0)


def sample(type: Any, ntt: bool = False) -> Any:
    match type:
        case Qualified(qualifier, inner):
            return sample(inner, ntt or qualifier == "ntt")
        case hec.Array(item, size):
            return [sample(item, ntt) for _ in range(size)]
        case RecordType(_, fields):
            return tuple(sample(field, ntt) for field in fields.values())
    return type(sampler.uniform(type), ntt=ntt, word=word)


kernel = hec.compile(program, params=params, target=target, word=word, threads=1)[function]
types = {name: each.annotation for name, each in kernel.__signature__.parameters.items()}
bound = kernel.bind(**{name: sample(type) for name, type in types.items() if has_key(type)})
call = functools.partial(bound, *[sample(type) for type in types.values() if not has_key(type)])
once = min(timeit.repeat(call, number=1, repeat=3))
group = int(50e-6 / once) + 1
print(min(timeit.repeat(call, number=group, repeat=int(seconds / once / group) + 3)) / group)
