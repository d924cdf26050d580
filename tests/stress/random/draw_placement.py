"""Draws where a graph's instances run, and which lie in a compound. wakec must accept it all."""

from graph import Stage

SPLICES = ["Map", "Skip", "Delay", "Batch"]


def may_enter(wire, threadless_stage):
    return wire.is_plain and (
        wire.sender.has("HOST_INPUT") or wire.sender.stage is threadless_stage
    )


def new_stage(graph, name, threads=1, ordered=False):
    stage = Stage(name, threads, ordered)
    if threads != 0:
        wait = graph.random.choice([""] * 4 + ["adaptive"] + ["sleep"] * 6 + ["yield", "spin"])
        stage.options += [f"wait: {wait}"] * bool(wait) + ["capacity: room"] * graph.chance(0.93)
        stage.options += ["cpu: core"] * (threads == 1 and graph.chance(0.03))
        stage.options += ["priority: niceness"] * graph.chance(0.03)
    graph.stages.append(stage)
    return stage


def add_stages(graph):
    singles = [
        new_stage(graph, name) for name in ["main", "s1", "s2", "s3"][: graph.random.randint(1, 4)]
    ]
    pools = [new_stage(graph, "pool0", "width"), new_stage(graph, "pool1", 3)]
    threadless = [
        new_stage(graph, f"inline{i}", 0) for i in range(graph.random.choice([0, 1, 1, 1, 2, 2]))
    ]
    pool_rate = graph.random.choice([0, 0.3, 0.5, 0.8, 0.9])
    for node in graph.nodes:
        if node.has("HOST_INPUT"):
            continue
        wires = graph.wires_into(node)
        inline = [
            stage for stage in threadless if wires and all(may_enter(w, stage) for w in wires)
        ]
        may_pool = wires and not node.has("HOST_OUTPUT") and not any(wire.is_gate for wire in wires)
        if inline and graph.chance(0.8):
            node.stage = graph.random.choice(inline)
        elif may_pool and graph.chance(pool_rate):
            node.stage = (
                graph.chance(0.7) and ordered_stage(graph, node, wires)
            ) or graph.random.choice(pools)
        else:
            node.stage = graph.random.choice(singles)
        stage = node.stage
        marks = {
            "POOLED": stage.is_pool,
            "ORDERED": stage.ordered,
            "THREADLESS": stage.threads == 0,
        }
        node.traits |= {trait for trait, holds in marks.items() if holds}


def ordered_stage(graph, node, wires):
    sender = wires[0].sender
    if node.key or any(wire.has("FEEDS_BACK") for wire in wires):
        return None
    if (
        sender.has("ORDERED")
        and all(w.is_plain and w.sender is sender for w in wires)
        and graph.chance(0.6)
    ):
        return sender.stage
    return len(wires) == 1 and new_stage(graph, f"ordered{node.id}", "width", True)


def add_splices(graph):
    """Puts standard handlers that change nothing into a few plain wires."""
    for wire in graph.wires:
        is_free = not (wire.traits or wire.after or wire.is_gate)
        if is_free and wire.receiver.stage.threads == 1 and graph.chance(0.04):
            wire.splice = graph.random.choice(SPLICES)


def add_compound(graph):
    """Neighbours to put in a compound. No option can name an instance across its border."""
    first = graph.random.randrange(len(graph.nodes))
    members = [
        node
        for node in graph.nodes[first : first + graph.random.randint(1, 4)]
        if not node.has("HOST_INPUT", "HOST_OUTPUT")
        and not any(w.is_gate or w.after or w.partner or w.splice for w in graph.wires_into(node))
    ]
    graph.compound = members if graph.chance(0.4) else []


def draw_placement(graph):
    add_stages(graph)
    add_splices(graph)
    add_compound(graph)
