"""The two kinds of contestant: one that stays alive between samples, and one run for each."""

import ctypes
import hashlib
import os
import re
import resource
import select
import shlex
import signal
import subprocess
import time
from functools import cached_property
from pathlib import Path

from . import BENCH, Failure
from .build import fingerprint, shell

Sample = dict[str, float]
PATIENCE = 60  # seconds that a server may take over one sample


class Server:
    """Answers each count on its standard input with one sample, and sleeps in between."""

    def __init__(self, command: str) -> None:
        self.command = command
        self.count = 0
        self.baseline_memory = 0
        self.process = subprocess.Popen(
            shlex.split(command), cwd=BENCH, bufsize=0, start_new_session=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        clock = ctypes.c_int()
        ctypes.CDLL(None).clock_getcpuclockid(self.process.pid, ctypes.byref(clock))
        self.cpu_clock = clock.value

    def close(self) -> None:
        with self.process:
            if self.process.poll() is None:
                os.killpg(self.process.pid, signal.SIGKILL)

    def ask(self, count: int) -> dict[str, str]:
        assert self.process.stdin and self.process.stdout
        line = b""
        try:
            self.process.stdin.write(b"%d\n" % count)
        except BrokenPipeError:
            pass  # reported below, with the exit status
        while not line.endswith(b"\n"):
            if not select.select([self.process.stdout], [], [], PATIENCE)[0]:
                raise Failure(f"no answer in {PATIENCE} s for {count} events: {self.command}")
            part = self.process.stdout.read(4096)
            if not part:
                raise Failure(f"ended with status {self.process.wait()}: {self.command}")
            line += part
        return dict(re.findall(r"(\w+)=(\S+)", line.decode()))

    def peak_memory(self) -> int:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status)[0])

    def warm_up(self, seconds: float) -> None:
        while seconds > 0:
            seconds -= float(self.ask(self.count)["seconds"])

    def calibrate(self, step: int, seconds: float, warmup: float) -> None:
        """Finds the count that takes `seconds`, running for at least `warmup` on the way."""
        trial = seconds / 5
        count, spent = step, 0.0
        while True:
            took = float(self.ask(count)["seconds"])
            spent += took
            if took >= trial / 2 and spent >= warmup:
                # One stall can make a tiny count look long enough.
                took = min(took, float(self.ask(count)["seconds"]))
                if took >= trial / 2:
                    break
            count = (int(count * min(16, trial / took)) // step + 1) * step
        self.count = (int(count * seconds / took) // step + 1) * step

    def sample(self) -> tuple[Sample, str]:
        cpu = time.clock_gettime(self.cpu_clock)
        answer = self.ask(self.count)
        cpu = time.clock_gettime(self.cpu_clock) - cpu
        checksum = answer.pop("checksum", "")
        memory = self.peak_memory()
        seen = {"count": self.count, "cpu_seconds": cpu, "memory": memory,
                "grown": memory - self.baseline_memory}
        return seen | {name: float(value) for name, value in answer.items()}, checksum


class Process:
    """A whole program, timed from its start to its exit, with its output discarded."""

    def __init__(self, command: str, count: int, weighed: bool = False) -> None:
        self.command, self.count, self.weighed = command, count, weighed

    def output_checksum(self, normalise: str, cache: Path) -> str:
        """Comes from a run that is not timed, and is kept until the program or its input changes."""
        pipeline = f"{self.command} | {normalise} | cksum"
        path = cache / hashlib.sha256(fingerprint(pipeline).encode()).hexdigest()
        if not path.exists():
            checksum = shell(pipeline)
            cache.mkdir(parents=True, exist_ok=True)
            path.write_text(checksum)
        return path.read_text()

    @cached_property
    def peak_memory(self) -> int:
        """From a run that is not timed. A child of Python would count Python's own peak."""
        return 1024 * int(shell(f"/usr/bin/time -f %M -o /dev/fd/3 {self.command} 3>&1 >/dev/null"))

    def sample(self) -> Sample:
        def cpu() -> float:
            usage = resource.getrusage(resource.RUSAGE_CHILDREN)
            return usage.ru_utime + usage.ru_stime

        words, used, start = shlex.split(self.command), cpu(), time.monotonic()
        status = subprocess.call(
            words, cwd=BENCH, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        seconds = time.monotonic() - start
        if status:
            raise Failure(f"ended with status {status}: {self.command}")
        sample = {"count": self.count, "seconds": seconds, "cpu_seconds": cpu() - used}
        return sample | {"memory": self.peak_memory} if self.weighed else sample
