"""Draws what each instance does, and how its handler is written."""


def add_behaviour(graph, node):
    if node.has("HOST_INPUT", "HOST_OUTPUT"):
        has_input = any(other.has("HOST_INPUT") for other in graph.nodes)
        if (
            node.has("HOST_OUTPUT")
            and has_input
            and not any(other.has("ECHOES") for other in graph.nodes)
        ):
            node.traits |= graph.some(0.4, "ECHOES")
        return
    rate = graph.random.choice([0, 0.5, 0.5, 1])
    node.hooks = graph.some(rate, "ON_START", "ON_FLUSH", "ON_COMPLETED", "ON_ERROR", "ON_CLOSE")
    node.traits |= graph.some(0.7, "CAN_FAIL") | graph.some(0.25, "PARTS")
    node.style = graph.some(
        0.3, "in body", "shared state", "emitf", "emits a variable"
    ) | graph.some(0.1, "large state", "asks")
    if node.has("SOURCE"):
        add_source_behaviour(graph, node)
    else:
        add_receiver_behaviour(graph, node)
    node.hooks |= {node.emits_in} - {"ON_EVENT"}


def add_source_behaviour(graph, node):
    node.traits.add("CAN_COMPLETE")
    node.emits_in = graph.random.choice(
        ["ON_POLL"] * 4 + ["ON_START", "ON_ALARM", "ON_ALARM", "ON_WATCH", "ON_TICK"]
    )
    if node.emits_in in ("ON_ALARM", "ON_WATCH"):
        node.hooks.add("ON_START")


def add_receiver_behaviour(graph, node):
    has_triggers = not node.has("ORDERED", "THREADLESS")
    later = ["ON_ALARM", "ON_ALARM", "ON_WATCH"] * has_triggers
    node.emits_in = graph.random.choice(["ON_EVENT"] * 6 + ["ON_FLUSH"] * 2 + later)
    node.style |= graph.some(0.7, graph.random.choice(["const input", "changes its event"]))
    may_infer = not any(wire.splice == "Map" for wire in graph.wires_into(node))
    node.style |= graph.some(
        0.4, graph.random.choice(["written type"] + ["inferred type"] * 2 * may_infer)
    )
    node.traits |= (
        graph.some(0.4, "SPREADS")
        | graph.some(0.2, "GREETS")
        | graph.some(0.1, "ENDS_BATCHES", "COUNTS")
    )
    if node.emits_in in later:
        node.traits |= graph.some(0.6, "SUSPENDS")
    if node.key and graph.chance(0.4):
        node.traits |= {"CHURNS", "CAN_COMPLETE"}
    elif not node.key and not node.has("POOLED"):
        node.traits |= graph.some(0.7, "CAN_COMPLETE")
    if has_triggers and not node.has("KEYED_BY_VALUE"):
        node.hooks |= graph.some(0.08, "ON_TICK")
    if has_triggers and "ON_COMPLETED" in node.hooks and not graph.loop_of(node):
        node.traits |= graph.some(0.15, "HAS_DEADLINE")
        if "ON_START" in node.hooks and not node.has("KEYED_BY_VALUE"):
            node.traits |= graph.some(0.15, "LOOKS_OUT")
    if "ON_CLOSE" in node.hooks and node.inputs[0] in ("Bytes", "String", "Texted", "Nested"):
        node.style |= graph.some(0.4, "keep")


def add_marker(graph):
    source = graph.nodes[0]
    reached = graph.downstream(source)
    if (
        not source.has("SOURCE")
        or any(graph.loop_of(node) for node in reached)
        or not graph.chance(0.3)
    ):
        return
    source.traits.add("ACKNOWLEDGES")
    source.hooks.add("ON_START")
    for node in reached[1:]:
        if node.emits_in in ("ON_ALARM", "ON_WATCH"):
            node.traits.add("HOLDS_BACK")


def draw_behaviour(graph):
    for node in graph.nodes:
        add_behaviour(graph, node)
    add_marker(graph)
