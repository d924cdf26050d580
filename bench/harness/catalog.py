"""Reads workloads/*.toml: the programs, workloads and summaries that README.md describes."""

import tomllib
from dataclasses import dataclass, field
from string import Template
from typing import Any

from . import BENCH, Failure


@dataclass
class Program:
    sources: list[str] = field(default_factory=list)
    graph: str = ""
    messages: str = ""
    libs: str = ""
    jars: list[str] = field(default_factory=list)
    generate: str = ""
    command: str = ""
    needs: dict[str, str] = field(default_factory=dict)
    warmup: float = 0
    settings: list[list[str]] = field(default_factory=list)


@dataclass
class Row:
    label: str
    peers: list[str] | None = None
    metric: str = "rate"
    target: str = ""
    less: float = 0


@dataclass
class Workload:
    name: str
    wake: str
    rows: list[Row]
    peers: dict[str, str] = field(default_factory=dict)
    also: dict[str, str] = field(default_factory=dict)
    checksum: str = ""
    step: int = 768  # whole batches, for one producer or three
    count: int = 0
    quick_count: int = 0
    baseline: int = 0
    pairs: int = 0
    slices: int = 0
    process: bool = False
    output: str = ""
    input: str = ""

    def peers_of(self, row: Row) -> list[str]:
        """The row's peers, leaders first."""
        return [name for name in self.peers | self.also if row.peers is None or name in row.peers]


@dataclass
class Summary:
    name: str
    label: str
    of: list[str]
    kind: str
    row: str
    target: str = ""


@dataclass
class Catalog:
    programs: dict[str, Program]
    workloads: dict[str, Workload]
    summaries: list[Summary]

    def program(self, name: str) -> Program:
        if name in self.programs:
            return self.programs[name]
        graph = f"graphs/{name}.wake"
        if not (BENCH / graph).exists():
            raise Failure(f"@{name} is not a [program], and there is no {graph}")
        return Program(graph=graph, sources=["drivers/timed.c", "drivers/checksum.c"])

    def select(self, names: list[str]) -> list[Workload]:
        """A name selects its workload, or else every workload that begins with it and a dash."""
        chosen: dict[str, Workload] = {}
        for name in names or self.workloads:
            family = [each for each in self.workloads if each.startswith(name + "-")]
            if name not in self.workloads and not family:
                raise Failure(f"no workload '{name}'; --list names them")
            for each in [name] if name in self.workloads else family:
                chosen[each] = self.workloads[each]
        return list(chosen.values())


def read_workload(name: str, fields: dict[str, Any]) -> Workload:
    fields = {key: value for key, value in fields.items() if key != "like"}
    variables = {"name": name, "args": fields.pop("args", "")}

    def fill(command: str) -> str:
        return Template(command).safe_substitute(variables)

    fields["rows"] = [Row(**row) for row in fields.get("rows", [])]
    work = Workload(name, **fields)
    work.wake, work.checksum = fill(work.wake), fill(work.checksum)
    work.peers = {peer: fill(command) for peer, command in work.peers.items()}
    work.also = {peer: fill(command) for peer, command in work.also.items()}
    for peer in work.peers:
        if not any(peer in work.peers_of(row) for row in work.rows):
            raise TypeError(f"no row of '{name}' names its peer '{peer}'")
    for row in work.rows:
        if row.peers and not work.peers.keys() & row.peers:
            raise TypeError(f"'{name}' has none of the peers of its row '{row.label}'")
    return work


def load() -> Catalog:
    catalog = Catalog({}, {}, [])
    written: dict[str, dict[str, Any]] = {}
    for path in sorted(BENCH.glob("workloads/*.toml")):
        try:
            data = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            for name, fields in data.get("program", {}).items():
                catalog.programs[name] = Program(**fields)
            for name, fields in data.get("workload", {}).items():
                written[name] = (written[fields["like"]] if "like" in fields else {}) | fields
                catalog.workloads[name] = read_workload(name, written[name])
            catalog.summaries += [Summary(**fields) for fields in data.get("summary", [])]
        except KeyError as error:
            raise Failure(f"{path}: `like` names {error}, which is not defined above") from error
        except (tomllib.TOMLDecodeError, TypeError) as error:
            raise Failure(f"{path}: {error}") from error
    return catalog
