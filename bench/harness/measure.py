"""Takes a workload's samples, in alternating pairs, and checks the result of each."""

import shlex
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable

from . import Failure
from .build import Builder
from .catalog import Workload
from .contestant import Process, Sample, Server

Sampler = Callable[[], Sample]
SLICE = 0.1  # of the usual length of a sample


@dataclass
class Method:
    pairs: int
    seconds: float  # the length of a sample
    quick: bool
    wake_only: bool
    everyone: bool

    def peers(self, work: Workload) -> dict[str, str]:
        if self.wake_only:
            return {}
        if self.everyone:
            return work.peers | work.also
        if self.quick:
            leaders = {name for row in work.rows for name in work.peers_of(row)[:1]}
            return {name: command for name, command in work.peers.items() if name in leaders}
        return work.peers


@dataclass
class Samples:
    wake: list[Sample] = field(default_factory=list)
    pairs: dict[str, list[tuple[Sample, Sample]]] = field(default_factory=dict)  # Wake's first


class Arena(ExitStack):
    """Starts the contestants of one workload, and ends them when it is left."""

    def __init__(self, work: Workload, method: Method, builder: Builder) -> None:
        super().__init__()
        self.work, self.method, self.builder = work, method, builder
        self.reference: Server | None = None
        self.expected: dict[int, str] = {}

    def sampler(self, command: str) -> Sampler:
        return self.process(command) if self.work.process else self.server(command)

    def start(self, command: str) -> Server:
        server = Server(self.builder.expand(command))
        self.callback(server.close)
        return server

    def expect(self, count: int) -> str:
        if count not in self.expected:
            self.reference = self.reference or self.start(self.work.checksum)
            self.expected[count] = self.reference.ask(count)["checksum"]
        return self.expected[count]

    def server(self, command: str) -> Sampler:
        work, server = self.work, self.start(command)
        warmup = sum(program.warmup for program in self.builder.programs_in(command).values())
        if work.baseline:
            server.ask(work.baseline)
            server.baseline_memory = server.peak_memory()
        server.count = (self.method.quick and work.quick_count) or work.count
        if server.count:
            server.warm_up(warmup)
        else:
            server.calibrate(work.step, self.method.seconds * (SLICE if work.slices else 1), warmup)
        expected = self.expect(server.count) if work.checksum else ""

        def checked_sample() -> Sample:
            sample, checksum = server.sample()
            if expected and checksum != expected:
                raise Failure(f"wrong checksum for {server.count} events: {server.command}")
            return sample

        return checked_sample

    def process(self, command: str) -> Sampler:
        work, expand = self.work, self.builder.expand
        count = Path(shlex.split(expand(work.input))[0]).stat().st_size if work.input else 1
        weighed = any(row.metric == "memory" for row in work.rows)
        process = Process(expand(command), count, weighed)
        if work.output:
            cache = self.builder.work / "checksums"
            expected = Process(expand(work.checksum), count).output_checksum(work.output, cache)
            if process.output_checksum(work.output, cache) != expected:
                raise Failure(f"wrong output: {process.command}")
        return process.sample


def add_up(slices: list[Sample]) -> Sample:
    return slices[-1] | {name: sum(each[name] for each in slices)
                         for name in ("count", "seconds", "cpu_seconds")}


def take_pair(wake: Sampler, peer: Sampler, turn: int, slices: int) -> tuple[Sample, Sample]:
    ours: list[Sample] = []
    theirs: list[Sample] = []
    for nth in range(turn, turn + slices):
        # Taking turns to go first cancels a drift in the machine's speed.
        for sampler, taken in [(wake, ours), (peer, theirs)][::-1 if nth % 2 else 1]:
            taken.append(sampler())
    return add_up(ours), add_up(theirs)


def measure(work: Workload, method: Method, builder: Builder) -> Samples:
    samples = Samples()
    with Arena(work, method, builder) as arena:
        wake = arena.sampler(work.wake)
        peers = {name: arena.sampler(command) for name, command in method.peers(work).items()}
        for turn in range(min(method.pairs, work.pairs or method.pairs)):
            if not peers:
                samples.wake.append(add_up([wake() for _ in range(work.slices or 1)]))
            for name, peer in peers.items():
                ours, theirs = take_pair(wake, peer, turn, work.slices or 1)
                samples.wake.append(ours)
                samples.pairs.setdefault(name, []).append((ours, theirs))
    return samples
