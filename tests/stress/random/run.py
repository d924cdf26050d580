"""run.py FIRST COUNT: builds the random graphs of those seeds here, and runs the trials of each.

Needs $WAKEC, the C compiler and its flags in $BUILD, and $LIBS.
Prints how often each feature came up.
"""

import os
import re
import shlex
import subprocess
import sys
from collections import Counter
from pathlib import Path

from draw_behaviour import draw_behaviour
from draw_placement import draw_placement
from draw_wiring import draw_wiring
from glue import has_main, program
from graph import Graph
from wake_text import wake_text

HERE = Path(__file__).resolve().parent
COMPILE = [*shlex.split(os.environ["BUILD"]), "-D_GNU_SOURCE", "-iquote", HERE, "-iquote", "."]
GRAPHS_IN_A_PROGRAM = 20
OPTIMISED_ONE_IN = 16
# Forced inlining would only slow the compiler here.
QUICKLY = ["-O0", "-Dalways_inline=unused"]
COMPLAINTS_OF_MAIN = re.compile(r"drawn: (dropped \d+ event|.*injected failure)")

in_graphs, in_trials = Counter(), Counter()


def draw(seed):
    graph = Graph(seed)
    draw_wiring(graph)
    draw_placement(graph)
    draw_behaviour(graph)
    return graph


def wakec(*arguments):
    subprocess.run([os.environ["WAKEC"], "-I", HERE, *arguments], check=True)


def build_checks():
    wakec(HERE / "events.wake", "-o", "events.h")
    sources = sorted(HERE.glob("*.c"))
    for source in sources:
        subprocess.run([*COMPILE, "-O1", "-c", source], check=True)
    return [source.stem + ".o" for source in sources]


def build(name, graphs, flags):
    for graph in graphs:
        Path(f"{graph.name}.wake").write_text(wake_text(graph))
        options = ["--main"] * has_main(graph) + ["--profile"] * graph.is_profiled
        wakec(*options, f"{graph.name}.wake", "-o", f"{graph.name}.c")
    Path(f"{name}.c").write_text(program(graphs))
    subprocess.run(
        [*COMPILE, f"{name}.c", "-o", name, *flags, *shlex.split(os.environ["LIBS"])], check=True
    )


def features_of(graph):
    found = {"compound"} if graph.compound else set()
    found |= {"--profile"} if graph.is_profiled else set()
    for node in graph.nodes:
        found |= node.traits | node.hooks | node.style | set(node.types)
        found |= {f"per {node.key}" + " in a pool" * node.has("POOLED")} if node.key else set()
        found |= set(node.stage.options if node.stage else [])
    for wire in graph.wires:
        found |= wire.traits | {
            wire.splice,
            wire.timeout and f"timeout: {wire.timeout}",
            "after" * bool(wire.after),
        }
    return found - {""}


def passes(name, graph):
    result = subprocess.run(
        [f"./{name}", str(graph.seed)], capture_output=True, text=True, errors="replace"
    )
    trials, _, status = result.stdout.partition("status ")
    in_graphs.update(features_of(graph) | {"all"})
    for line in trials.splitlines():
        in_trials.update(set(line.split(";")) - {""} | {"all"})
    is_quiet = all(COMPLAINTS_OF_MAIN.match(line) for line in result.stderr.splitlines())
    if is_quiet and result.returncode == int(status or 0) and bool(status) == has_main(graph):
        return True
    trial = len(trials.splitlines()) - bool(status)
    print(f"./{name} {graph.seed} {trial}: status {result.returncode}\n{result.stderr}", flush=True)
    return False


def count_failures(graphs, flags):
    """Keeps the files of those that fail."""
    name = f"drawn{graphs[0].seed}"
    build(name, graphs, flags)
    failed = [graph for graph in graphs if not passes(name, graph)]
    stems = [graph.name for graph in graphs if graph not in failed]
    for path in [stem + suffix for stem in stems for suffix in (".wake", ".c")] + [
        name,
        f"{name}.c",
    ] * (not failed):
        os.remove(path)
    return len(failed)


def main(first, count):
    checks, failures = build_checks(), 0
    for is_optimised, flags in ((False, QUICKLY), (True, ["-O2"])):
        seeds = [
            seed
            for seed in range(first, first + count)
            if (seed % OPTIMISED_ONE_IN == 0) == is_optimised
        ]
        for at in range(0, len(seeds), GRAPHS_IN_A_PROGRAM):
            failures += count_failures(
                [draw(seed) for seed in seeds[at : at + GRAPHS_IN_A_PROGRAM]], flags + checks
            )
    for title, counter in (("graphs", in_graphs), ("trials", in_trials)):
        print(
            "".join(
                f"{times:8} {title}: {feature}\n" for feature, times in sorted(counter.items())
            ),
            end="",
        )
    return failures > 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), int(sys.argv[2])))
