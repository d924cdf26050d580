#!/usr/bin/env python3
"""Times each case of cases.toml as a whole program, beside a plain C loop that does its work.

Figures are nanoseconds an event: the least of three runs, start-up included. The build is the one
in $WAKE_BUILD, and $CC compiles both sides at -O2.
"""

import argparse
import fnmatch
import os
import re
import resource
import shlex
import subprocess
import time
import tomllib
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("WAKE_BUILD", HERE.parent.parent / "build")).resolve()
CC = shlex.split(os.environ.get("CC", "cc"))
WORK = BUILD / "bench-work" / f"handlers-{Path(CC[-1]).name}"
PARTS = [HERE / "parts.wake", HERE / "work.h", BUILD / "wakec", BUILD / ".libs/libwake.a"]


@dataclass
class Case:
    name: str
    graph: str
    run: str = "$WAKE"
    input: str = ""
    loop: str = ""
    events: int = 16_000_000

    def counts(self) -> tuple[int, int]:
        return self.events // 16, self.events

    def shell(self, command: str, count: int, program: str = "") -> None:
        file = f"{self.name}.{count}.data"
        words = {"N": str(count), "FILE": file, "WAKE": f"{program} --n {count} --file {file}"}
        subprocess.run(
            ["bash", "-ec", command], cwd=WORK, env=os.environ | words, check=True,
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
        )


def is_stale(made: Path, sources: list[Path]) -> bool:
    return not made.exists() or any(made.stat().st_mtime < s.stat().st_mtime for s in sources)


def compile_c(source: Path, program: Path, flags: list[str]) -> None:
    subprocess.run([*CC, "-O2", "-I", HERE, source, "-o", program, *flags], check=True)


def whole_graph(case: Case) -> str:
    text = f'graph timed;\nimport "parts.wake";\n{case.graph}\n'
    for name, kind in ("range", "Range(n)"), ("sink", "Sink()"):
        if re.search(rf"\b{name}\b", case.graph) and f"{name} =" not in case.graph:
            text += f"{name} = {kind};\n"
    return text


def build(case: Case, flags: list[str]) -> None:
    program = WORK / case.name
    graph, source = program.with_suffix(".wake"), program.with_suffix(".c")
    if not graph.exists() or graph.read_text() != whole_graph(case):
        graph.write_text(whole_graph(case))
    if is_stale(program, [graph, *PARTS]):
        subprocess.run([BUILD / "wakec", "-I", HERE, "--main", graph, "-o", source], check=True)
        compile_c(source, program, flags)
    for count in case.counts() if case.input else ():
        case.shell(f"[[ -e $FILE ]] || {{ {case.input}; }} >$FILE", count)


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost(case: Case, program: str, count: int, cpu: bool) -> float:
    clock = cpu_of_children if cpu else time.monotonic

    def seconds(command: str) -> float:
        began = clock()
        case.shell(command, count, program)
        return clock() - began

    the_shell = min(seconds(":") for _ in range(3))
    return (min(seconds(case.run) for _ in range(3)) - the_shell) * 1e9 / count


def row(case: Case, cpu: bool) -> str:
    small, large = (cost(case, f"./{case.name}", count, cpu) for count in case.counts())
    text = f"{case.name:18}{small:12.1f}{large:12.1f}"
    if not case.loop:
        return text
    plain = cost(case, f"./loops {case.loop}", case.events, cpu)
    return f"{text}{plain:12.1f}{large / plain:8.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["*"], help="cases; globs work")
    parser.add_argument("--build-only", action="store_true")
    parser.add_argument("--cpu", action="store_true", help="count CPU time, not elapsed time")
    options = parser.parse_args()
    cases = [
        Case(name, **keys)
        for name, keys in tomllib.loads((HERE / "cases.toml").read_text()).items()
        if any(fnmatch.fnmatchcase(name, pattern) for pattern in options.names)
    ]
    if not cases:
        parser.error("cases.toml has no such case")

    WORK.mkdir(parents=True, exist_ok=True)
    if is_stale(WORK / "loops", [HERE / "loops.c", HERE / "work.h"]):
        compile_c(HERE / "loops.c", WORK / "loops", [])
    ask = ["pkg-config", "--cflags", "--libs", str(BUILD / "wake-uninstalled.pc")]
    flags = shlex.split(subprocess.check_output(ask, text=True))
    for case in cases:
        build(case, flags)
    if options.build_only:
        return
    print(f"{'ns an event':18}{'small':>12}{'large':>12}{'plain C':>12}{'ratio':>8}")
    for case in cases:
        print(row(case, options.cpu), flush=True)


if __name__ == "__main__":
    main()
