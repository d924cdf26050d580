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
            server.calibrate(work.step, self.method.seconds, warmup)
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


def measure(work: Workload, method: Method, builder: Builder) -> Samples:
    samples = Samples()
    with Arena(work, method, builder) as arena:
        wake = arena.sampler(work.wake)
        peers = {name: arena.sampler(command) for name, command in method.peers(work).items()}
        for turn in range(min(method.pairs, work.pairs or method.pairs)):
            if not peers:
                samples.wake.append(wake())
            for name, peer in peers.items():
                # Taking turns to go first cancels a drift in the machine's speed.
                if turn % 2:
                    theirs, ours = peer(), wake()
                else:
                    ours, theirs = wake(), peer()
                samples.wake.append(ours)
                samples.pairs.setdefault(name, []).append((ours, theirs))
    return samples
