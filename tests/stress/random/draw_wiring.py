"""Draws a graph's instances, its wires with their types and options, and its keys."""

from graph import Node, Wire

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


def add(graph, ports, *traits):
    graph.nodes.append(Node(len(graph.nodes), ports, set(traits)))
    return graph.nodes[-1]


def outputs(graph):
    return [(node, port) for node in graph.nodes for port in range(node.ports)]


def add_nodes(graph):
    choice = graph.random.choice
    for _ in range(choice([1, 1, 1, 2, 2, 3])):
        if graph.is_embedded and graph.chance(0.75):
            add(graph, 1, "HOST_INPUT")
        else:
            add(graph, choice([1, 1, 1, 2]), "SOURCE")
    feed_counts = choice([[1], [1, 1, 1, 2], [1, 1, 1, 2, 2, 3]])
    for _ in range(graph.random.randint(0, 8)):
        recent = outputs(graph)[-choice([1, 2, 3, 6]) :]
        feeds = graph.random.choices(recent, k=choice(feed_counts))
        node = add(graph, choice([1, 1, 2]))
        graph.wires += [Wire(sender, port, node) for sender, port in feeds]
    sink = None
    for sender, port in outputs(graph):
        for _ in range((not graph.wires_from(sender, port)) + graph.chance(0.2)):
            if not sink or (len(graph.nodes) < 14 and graph.chance(0.65)):
                sink = add(graph, 0)
            graph.wires.append(Wire(sender, port, sink))


def add_feedback(graph):
    steps = [node for node in graph.nodes if node.ports and graph.wires_into(node)]
    for _ in range(graph.random.choice([0, 0, 0, 1, 1, 2]) if steps else 0):
        first = graph.random.choice(steps)
        last = graph.random.choice(
            [n for n in graph.downstream(first) if n.ports and n.id >= first.id]
        )
        if last.ports == 1 and graph.chance(0.6):
            last.ports = 2
        graph.wires.append(Wire(last, last.ports - 1, first, {"FEEDS_BACK"}))


def add_types(graph):
    usual = graph.random.choice(TYPES)
    for node, port in outputs(graph):
        wires = graph.wires_from(node, port)
        if len(wires) == 1 and graph.chance(0.12):
            node.types.append("Pointer")
            wires[0].traits.add("HANDS_OFF")
        else:
            node.types.append(usual if graph.chance(0.6) else graph.random.choice(TYPES))


def add_options(graph):
    rate = graph.random.choice([0, 0.15, 0.15, 0.4])
    for wire in graph.wires[::-1]:
        if wire.is_gate or wire.has("FEEDS_BACK"):
            continue
        if graph.chance(0.4):
            add_after(graph, wire)
        if graph.chance(rate):
            add = graph.random.choice([add_full] + [add_merge] * (not wire.has("HANDS_OFF")))
            add(graph, wire)


def add_after(graph, wire):
    alike = graph.wires_from(wire.sender, wire.port)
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


def add_full(graph, wire):
    wire.timeout = graph.random.choice(["", "", "20us", "1h"])
    awaited = [
        other.receiver for other in graph.wires_from(wire.sender, wire.port) if other.is_gate
    ]
    first = wire.receiver.id if wire.after else wire.sender.id + 1
    targets = [
        node for node in graph.nodes[first:] if graph.wires_into(node) and node not in awaited
    ]
    if not targets or graph.chance(0.5):
        wire.traits.add("DROPS")
        return
    wire.traits.add("DIVERTS")
    wire.partner = Wire(
        wire.sender, wire.port, graph.random.choice(targets), {"DIVERTED"}, partner=wire
    )
    graph.wires.append(wire.partner)


def add_merge(graph, wire):
    kinds = ["FOLDS", "OVERWRITES"] + ["SUMS", "ORS"] * 2 * (wire.type == "Number")
    wire.traits.add(graph.random.choice(kinds))


def add_key(graph, node):
    wires = graph.wires_into(node)
    if not wires or any(wire.has("SUMS", "ORS") for wire in wires) or not graph.chance(0.4):
        return
    free = [w for w in wires[1:] if not (w.is_gate or w.partner or w.has("HANDS_OFF"))]
    for_all = graph.random.choice(free) if free and graph.chance(0.6) else None
    types = {wire.type for wire in wires if wire is not for_all}
    keys = set.intersection(*(KEYS[each] for each in types))
    if for_all or len(types) > 1 or graph.chance(0.5):
        keys -= {"value"}
    if keys:
        node.key = graph.random.choice(sorted(keys))
        node.traits |= {"KEYED", "KEYED_BY_VALUE"} if node.key == "value" else {"KEYED"}
        if for_all:
            for_all.traits.add("TO_ALL")


def add_inputs(graph, node):
    """Wires may share an input, if the ledger can still tell by which one an event came."""
    wires, sharers = graph.wires_into(node), []
    for wire in wires:
        fitting = [
            index for index, others in enumerate(sharers) if all(may_share(wire, w) for w in others)
        ]
        wire.input = fitting[0] if fitting and graph.chance(0.7) else len(sharers)
        if wire.input == len(sharers):
            sharers.append([])
            node.inputs.append(wire.type)
        sharers[wire.input].append(wire)
    is_simple = len(node.inputs) == 1 and not node.key and not wires[0].has("SUMS", "ORS")
    if graph.is_embedded and is_simple and not node.ports and graph.chance(0.6):
        node.traits.add("HOST_OUTPUT")


def may_share(wire, other):
    if wire.type != other.type or (wire.sender, wire.port) == (other.sender, other.port):
        return False
    return not any(each.has("SUMS", "ORS") for each in (wire, other))


def draw_wiring(graph):
    add_nodes(graph)
    add_feedback(graph)
    add_types(graph)
    add_options(graph)
    for node in graph.nodes:
        add_key(graph, node)
        add_inputs(graph, node)
