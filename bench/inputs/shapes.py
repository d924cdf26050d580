#!/usr/bin/env python3
"""shapes.py SHAPE SIZE: prints a graph that is large in one way. Each one runs, and prints a count.

`imports` also writes its imported files, into the folder that a third argument names.
"""

import sys
from pathlib import Path
from typing import Callable, Iterator

Text = Iterator[str]

HEAD = """\
graph shape;
include <inttypes.h>;
param count: uint64_t = 1000;
handler Mix { output: uint64_t; on next(x: uint64_t) { emit(x * 3 + (x >> 7)); } }
handler Sum {
  output: bytes;
  state sum: uint64_t;
  state seen: uint64_t;
  on next(x: uint64_t) { self->sum += x; self->seen++; }
  on completed { emitf("%" PRIu64 " events, sum %" PRIu64, self->seen, self->sum); }
}
i0 = Range(count); sum = Sum(); print = Print(); sum -> print;"""


def names(size: int) -> str:
    return ", ".join(f"i{n}" for n in range(1, size + 1))


def chain_of(size: int, kind: Callable[[int], str]) -> Text:
    for n in range(1, size + 1):
        yield f"i{n} = {kind(n)}; i{n - 1} -> i{n};"
    yield f"i{size} -> sum;"


def chain(size: int) -> Text:
    return chain_of(size, lambda n: "Mix()")


def diamonds(size: int) -> Text:
    """Each event takes one side, so that their number stays the same."""
    yield """handler Fork { output odd: uint64_t; output even: uint64_t;
      on next(x: uint64_t) { if (x & 16) emit_to(odd, x); else emit_to(even, x + 1); } }"""
    for n in range(1, size + 1):
        yield f"f{n} = Fork(); a{n} = Mix(); b{n} = Mix(); i{n} = Mix();"
        yield f"i{n - 1} -> f{n}; f{n}.odd -> a{n} -> i{n}; f{n}.even -> b{n} -> i{n};"
    yield f"i{size} -> sum;"


def fan(size: int) -> Text:
    yield from (f"i{n} = Mix();" for n in range(1, size + 1))
    yield f"i0 -> ({names(size)}) -> sum;"


def queues(size: int) -> Text:
    yield from fan(size)
    yield f"stage middle(capacity: 64) {{ {names(size)} }}"


def stages(size: int) -> Text:
    yield from chain(size)
    yield from (f"stage s{n}(capacity: 64) {{ i{n} }}" for n in range(1, size + 1))


def params(size: int) -> Text:
    yield "handler Add(n: int) { output: uint64_t; on next(x: uint64_t) { emit(x + n); } }"
    yield from (f"param p{n}: int = {n};" for n in range(1, size + 1))
    yield from chain_of(size, lambda n: f"Add(p{n})")


def events(size: int) -> Text:
    yield "i0 -> sum;"
    yield from (f"event E{n} {{ number: long; text: bytes; }}" for n in range(size))


def fields(size: int) -> Text:
    yield "i0 -> sum; event Wide {"
    yield from (f"  f{n}: bytes;" for n in range(size))
    yield "}"


def handler(n: int) -> str:
    return (f"const k{n}: int = {n}; c {{ static int add{n}(void) {{ return {n}; }} }}\n"
            f"handler H{n} {{ output: uint64_t; on next(x: uint64_t) {{ emit(x + k{n} + add{n}()); }} }}")


def handlers(size: int) -> Text:
    yield from map(handler, range(1, size + 1))
    yield from chain_of(size, lambda n: f"H{n}()")


def imports(size: int) -> Text:
    folder = Path(sys.argv[3]).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    for n in range(1, size + 1):
        (folder / f"{n}.wake").write_text(handler(n))
        yield f'import "{folder}/{n}.wake";'
    yield from chain_of(size, lambda n: f"H{n}()")


def members(size: int) -> Text:
    """One handler with that many ports, states, alarms and helpers."""
    yield "handler Wide { output: uint64_t;"
    for n in range(size):
        yield f"  state s{n}: uint64_t; c {{ static void arm{n}(Self *self) {{ schedule(a{n}, 0); }} }}"
        yield f"  on in{n}(x: uint64_t) {{ self->s{n} += x; arm{n}(self); }}"
        yield f"  output out{n}: uint64_t; alarm a{n} {{ emit_to(out{n}, self->s{n}); }}"
    yield "} wide = Wide(); wide -> sum;"
    yield from (f"i0 -> wide.in{n}; wide.out{n} -> sum;" for n in range(size))


SHAPES = {shape.__name__: shape for shape in (
    chain, diamonds, fan, queues, stages, params, events, fields, handlers, imports, members)}

if __name__ == "__main__":
    print(HEAD, *SHAPES[sys.argv[1]](int(sys.argv[2])), sep="\n")
