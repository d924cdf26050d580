"""Draws a graph from a seed: its instances, wires, keys, stages and compounds. wakec must accept it.

The words in `traits` and `hooks` are those of script.h.
"""

import random
from dataclasses import dataclass, field

# For each type of events.wake, what it can be keyed by.
KEYS = {
    "Number": {"value"},
    "Bytes": {"value"},
    "String": {"value"},
    "Plain": {"group", "value"},
    "Bulky": {"group", "tag"},
    "Huge": {"group"},
    "Texted": {"group", "name", "label"},
    "Nested": {"tag", "name"},
    "Pointer": set(),
}
TYPES = ["Number", "Plain", "Texted"] * 3 + ["Bytes", "Bulky"] * 2 + ["String", "Huge", "Nested"]
SPLICES = ["Map", "Skip", "Delay", "Batch"]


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
        self.add_nodes()
        self.add_feedback()
        self.add_types()
        self.add_options()
        for node in self.nodes:
            self.add_key(node)
            self.add_inputs(node)
        self.add_stages()
        self.add_splices()
        for node in self.nodes:
            self.add_behaviour(node)
        self.add_marker()
        self.compound = self.draw_compound()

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
                waits = wire.sender is reached or any(gate.receiver is reached for gate in wire.after)
                if waits and wire.receiver not in found:
                    found.append(wire.receiver)
        return found

    def loop_of(self, node):
        members = [other for other in self.downstream(node) if node in self.downstream(other)]
        return members if any(w.has("FEEDS_BACK") and w.sender in members for w in self.wires) else []

    # ---- Instances and wires

    def add(self, ports, *traits):
        self.nodes.append(Node(len(self.nodes), ports, set(traits)))
        return self.nodes[-1]

    def outputs(self):
        return [(node, port) for node in self.nodes for port in range(node.ports)]

    def add_nodes(self):
        choice = self.random.choice
        for _ in range(choice([1, 1, 1, 2, 2, 3])):
            if self.is_embedded and self.chance(0.75):
                self.add(1, "HOST_INPUT")
            else:
                self.add(choice([1, 1, 1, 2]), "SOURCE")
        feed_counts = choice([[1], [1, 1, 1, 2], [1, 1, 1, 2, 2, 3]])
        for _ in range(self.random.randint(0, 8)):
            recent = self.outputs()[-choice([1, 2, 3, 6]) :]
            feeds = self.random.choices(recent, k=choice(feed_counts))
            node = self.add(choice([1, 1, 2]))
            self.wires += [Wire(sender, port, node) for sender, port in feeds]
        sink = None
        for sender, port in self.outputs():
            for _ in range((not self.wires_from(sender, port)) + self.chance(0.2)):
                if not sink or (len(self.nodes) < 14 and self.chance(0.65)):
                    sink = self.add(0)
                self.wires.append(Wire(sender, port, sink))

    def add_feedback(self):
        steps = [node for node in self.nodes if node.ports and self.wires_into(node)]
        for _ in range(self.random.choice([0, 0, 0, 1, 1, 2]) if steps else 0):
            first = self.random.choice(steps)
            last = self.random.choice([n for n in self.downstream(first) if n.ports and n.id >= first.id])
            if last.ports == 1 and self.chance(0.6):
                last.ports = 2
            self.wires.append(Wire(last, last.ports - 1, first, {"FEEDS_BACK"}))

    def add_types(self):
        usual = self.random.choice(TYPES)
        for node, port in self.outputs():
            wires = self.wires_from(node, port)
            if len(wires) == 1 and self.chance(0.12):
                node.types.append("Pointer")
                wires[0].traits.add("HANDS_OFF")
            else:
                node.types.append(usual if self.chance(0.6) else self.random.choice(TYPES))

    def add_options(self):
        rate = self.random.choice([0, 0.15, 0.15, 0.4])
        for wire in self.wires[::-1]:
            if wire.is_gate or wire.has("FEEDS_BACK"):
                continue
            if self.chance(0.4):
                self.add_after(wire)
            if self.chance(rate):
                self.random.choice([self.add_full] + [self.add_merge] * (not wire.has("HANDS_OFF")))(wire)

    def add_after(self, wire):
        alike = self.wires_from(wire.sender, wire.port)
        gates = [
            other
            for other in alike
            if other.receiver.id < wire.receiver.id
            and other.is_plain
            and sum(each.receiver is other.receiver for each in alike) == 1
        ]
        wire.after = gates[-2:]
        for gate in wire.after:
            gate.is_gate = True

    def add_full(self, wire):
        wire.timeout = self.random.choice(["", "", "20us", "1h"])
        awaited = [other.receiver for other in self.wires_from(wire.sender, wire.port) if other.is_gate]
        first = wire.receiver.id if wire.after else wire.sender.id + 1
        targets = [node for node in self.nodes[first:] if self.wires_into(node) and node not in awaited]
        if not targets or self.chance(0.5):
            wire.traits.add("DROPS")
            return
        wire.traits.add("DIVERTS")
        wire.partner = Wire(wire.sender, wire.port, self.random.choice(targets), {"DIVERTED"}, partner=wire)
        self.wires.append(wire.partner)

    def add_merge(self, wire):
        kinds = ["FOLDS", "OVERWRITES"] + ["SUMS", "ORS"] * 2 * (wire.type == "Number")
        wire.traits.add(self.random.choice(kinds))

    def add_key(self, node):
        wires = self.wires_into(node)
        if not wires or any(wire.has("SUMS", "ORS") for wire in wires) or not self.chance(0.4):
            return
        free = [w for w in wires[1:] if not (w.is_gate or w.partner or w.has("HANDS_OFF"))]
        for_all = self.random.choice(free) if free and self.chance(0.6) else None
        types = {wire.type for wire in wires if wire is not for_all}
        keys = set.intersection(*(KEYS[each] for each in types))
        if for_all or len(types) > 1 or self.chance(0.5):
            keys -= {"value"}
        if keys:
            node.key = self.random.choice(sorted(keys))
            node.traits |= {"KEYED", "KEYED_BY_VALUE"} if node.key == "value" else {"KEYED"}
            if for_all:
                for_all.traits.add("TO_ALL")

    def add_inputs(self, node):
        """Wires may share an input, if the ledger can still tell by which one an event came."""
        wires, sharers = self.wires_into(node), []
        for wire in wires:
            fitting = [index for index, others in enumerate(sharers) if all(may_share(wire, w) for w in others)]
            wire.input = fitting[0] if fitting and self.chance(0.7) else len(sharers)
            if wire.input == len(sharers):
                sharers.append([])
                node.inputs.append(wire.type)
            sharers[wire.input].append(wire)
        is_simple = len(node.inputs) == 1 and not node.key and not wires[0].has("SUMS", "ORS")
        if self.is_embedded and is_simple and not node.ports and self.chance(0.6):
            node.traits.add("HOST_OUTPUT")

    # ---- Stages

    def new_stage(self, name, threads=1, ordered=False):
        stage = Stage(name, threads, ordered)
        if threads != 0:
            wait = self.random.choice([""] * 4 + ["adaptive"] + ["sleep"] * 6 + ["yield", "spin"])
            stage.options += [f"wait: {wait}"] * bool(wait) + ["capacity: room"] * self.chance(0.93)
            stage.options += ["cpu: core"] * (threads == 1 and self.chance(0.03))
            stage.options += ["priority: niceness"] * self.chance(0.03)
        self.stages.append(stage)
        return stage

    def add_stages(self):
        singles = [self.new_stage(name) for name in ["main", "s1", "s2", "s3"][: self.random.randint(1, 4)]]
        pools = [self.new_stage("pool0", "width"), self.new_stage("pool1", 3)]
        threadless = [self.new_stage(f"inline{i}", 0) for i in range(self.random.choice([0, 1, 1, 1, 2, 2]))]
        pool_rate = self.random.choice([0, 0.3, 0.5, 0.8, 0.9])
        for node in self.nodes:
            if node.has("HOST_INPUT"):
                continue
            wires = self.wires_into(node)
            inline = [stage for stage in threadless if wires and all(may_enter(w, stage) for w in wires)]
            may_pool = wires and not node.has("HOST_OUTPUT") and not any(wire.is_gate for wire in wires)
            if inline and self.chance(0.8):
                node.stage = self.random.choice(inline)
            elif may_pool and self.chance(pool_rate):
                node.stage = (self.chance(0.7) and self.ordered_stage(node, wires)) or self.random.choice(pools)
            else:
                node.stage = self.random.choice(singles)
            stage = node.stage
            marks = {"POOLED": stage.is_pool, "ORDERED": stage.ordered, "THREADLESS": stage.threads == 0}
            node.traits |= {trait for trait, holds in marks.items() if holds}

    def ordered_stage(self, node, wires):
        sender = wires[0].sender
        if node.key or any(wire.has("FEEDS_BACK") for wire in wires):
            return None
        if sender.has("ORDERED") and all(w.is_plain and w.sender is sender for w in wires) and self.chance(0.6):
            return sender.stage
        return len(wires) == 1 and self.new_stage(f"ordered{node.id}", "width", True)

    def add_splices(self):
        for wire in self.wires:
            is_free = not (wire.traits or wire.after or wire.is_gate)
            if is_free and wire.receiver.stage.threads == 1 and self.chance(0.04):
                wire.splice = self.random.choice(SPLICES)

    # ---- What each instance does

    def some(self, probability, *words):
        return {word for word in words if self.chance(probability)}

    def add_behaviour(self, node):
        if node.has("HOST_INPUT", "HOST_OUTPUT"):
            has_input = any(other.has("HOST_INPUT") for other in self.nodes)
            if node.has("HOST_OUTPUT") and has_input and not any(other.has("ECHOES") for other in self.nodes):
                node.traits |= self.some(0.4, "ECHOES")
            return
        rate = self.random.choice([0, 0.5, 0.5, 1])
        node.hooks = self.some(rate, "ON_START", "ON_FLUSH", "ON_COMPLETED", "ON_ERROR", "ON_CLOSE")
        node.traits |= self.some(0.7, "CAN_FAIL") | self.some(0.25, "PARTS")
        node.style = self.some(0.3, "in body", "shared state", "emitf") | self.some(0.1, "large state", "asks")
        if node.has("SOURCE"):
            self.add_source_behaviour(node)
        else:
            self.add_receiver_behaviour(node)
        node.hooks |= {node.emits_in} - {"ON_EVENT"}

    def add_source_behaviour(self, node):
        node.traits.add("CAN_COMPLETE")
        node.emits_in = self.random.choice(["ON_POLL"] * 4 + ["ON_START", "ON_ALARM", "ON_ALARM", "ON_WATCH", "ON_TICK"])
        if node.emits_in in ("ON_ALARM", "ON_WATCH"):
            node.hooks.add("ON_START")

    def add_receiver_behaviour(self, node):
        has_triggers = not node.has("ORDERED", "THREADLESS")
        later = ["ON_ALARM", "ON_ALARM", "ON_WATCH"] * has_triggers
        node.emits_in = self.random.choice(["ON_EVENT"] * 6 + ["ON_FLUSH"] * 2 + later)
        node.style |= self.some(0.7, self.random.choice(["const input", "changes its event"]))
        may_infer = not any(wire.splice == "Map" for wire in self.wires_into(node))
        node.style |= self.some(0.4, self.random.choice(["written type"] + ["inferred type"] * 2 * may_infer))
        node.traits |= self.some(0.4, "SPREADS") | self.some(0.2, "GREETS") | self.some(0.1, "ENDS_BATCHES", "COUNTS")
        if node.emits_in in later:
            node.traits |= self.some(0.6, "SUSPENDS")
        if node.key and self.chance(0.4):
            node.traits |= {"CHURNS", "CAN_COMPLETE"}
        elif not node.key and not node.has("POOLED"):
            node.traits |= self.some(0.7, "CAN_COMPLETE")
        if has_triggers and not node.has("KEYED_BY_VALUE"):
            node.hooks |= self.some(0.08, "ON_TICK")
        if has_triggers and "ON_COMPLETED" in node.hooks and not self.loop_of(node):
            node.traits |= self.some(0.15, "HAS_DEADLINE")
            if "ON_START" in node.hooks and not node.has("KEYED_BY_VALUE"):
                node.traits |= self.some(0.15, "LOOKS_OUT")
        if "ON_CLOSE" in node.hooks and node.inputs[0] in ("Bytes", "String", "Texted", "Nested"):
            node.style |= self.some(0.4, "keep")

    def add_marker(self):
        source = self.nodes[0]
        reached = self.downstream(source)
        if not source.has("SOURCE") or any(self.loop_of(node) for node in reached) or not self.chance(0.3):
            return
        source.traits.add("ACKNOWLEDGES")
        source.hooks.add("ON_START")
        for node in reached[1:]:
            if node.emits_in in ("ON_ALARM", "ON_WATCH"):
                node.traits.add("HOLDS_BACK")

    def draw_compound(self):
        """Neighbours to put in a compound. No option can name an instance across its border."""
        first = self.random.randrange(len(self.nodes))
        members = [
            node
            for node in self.nodes[first : first + self.random.randint(1, 4)]
            if not node.has("HOST_INPUT", "HOST_OUTPUT")
            and not any(w.is_gate or w.after or w.partner or w.splice for w in self.wires_into(node))
        ]
        return members if self.chance(0.4) else []


def may_share(wire, other):
    if wire.type != other.type or (wire.sender, wire.port) == (other.sender, other.port):
        return False
    return not any(each.has("SUMS", "ORS") for each in (wire, other))


def may_enter(wire, threadless_stage):
    return wire.is_plain and (wire.sender.has("HOST_INPUT") or wire.sender.stage is threadless_stage)
