"""A random graph, as it is drawn. The words in `traits` and `hooks` are those of script.h."""

import random
from dataclasses import dataclass, field


@dataclass(eq=False)
class Stage:
    name: str
    threads: object = 1
    ordered: bool = False
    options: list = field(default_factory=list)

    @property
    def is_pool(self):
        return self.threads not in (0, 1)


@dataclass(eq=False)
class Node:
    id: int
    ports: int
    traits: set
    types: list = field(default_factory=list)  # of its ports
    inputs: list = field(default_factory=list)  # their types
    key: str = ""
    stage: Stage = None
    hooks: set = field(default_factory=set)
    emits_in: str = "ON_EVENT"
    style: set = field(default_factory=set)  # how its handler is written

    def has(self, *traits):
        return not self.traits.isdisjoint(traits)


@dataclass(eq=False)
class Wire:
    sender: Node
    port: int
    receiver: Node
    traits: set = field(default_factory=set)
    input: int = 0
    timeout: str = ""
    partner: "Wire" = None
    after: list = field(default_factory=list)
    is_gate: bool = False
    splice: str = ""  # a standard handler that passes its events on

    def has(self, *traits):
        return not self.traits.isdisjoint(traits)

    @property
    def type(self):
        return self.sender.types[self.port]

    @property
    def has_own_queue(self):
        return bool(self.after or self.traits - {"TO_ALL", "HANDS_OFF", "DIVERTED"})

    @property
    def is_plain(self):
        return not (self.has_own_queue or self.has("DIVERTED") or self.splice)

    @property
    def is_call(self):
        to = self.receiver
        return self.is_plain and self.sender.stage is to.stage and not (to.key and to.stage.is_pool)


class Graph:
    def __init__(self, seed):
        self.seed, self.name, self.random = seed, f"g{seed}", random.Random(seed)
        self.nodes, self.wires, self.stages = [], [], []
        self.is_embedded = self.chance(0.5)
        self.is_profiled = self.chance(0.05)
        self.compound = []  # the nodes that lie in one

    def some(self, probability, *words):
        return {word for word in words if self.chance(probability)}

    def chance(self, probability):
        return self.random.random() < probability

    def wires_into(self, node):
        return [wire for wire in self.wires if wire.receiver is node]

    def wires_from(self, node, port):
        return [wire for wire in self.wires if wire.sender is node and wire.port == port]

    def downstream(self, node):
        """The node and all that its events can reach, or hold up by `after`."""
        found = [node]
        for reached in found:
            for wire in self.wires:
                waits = wire.sender is reached or any(
                    gate.receiver is reached for gate in wire.after
                )
                if waits and wire.receiver not in found:
                    found.append(wire.receiver)
        return found

    def loop_of(self, node):
        members = [other for other in self.downstream(node) if node in self.downstream(other)]
        return (
            members if any(w.has("FEEDS_BACK") and w.sender in members for w in self.wires) else []
        )
