"""Writes a drawn graph as a .wake file."""

from handler_text import block, handler, input_name, spelled

SPLICE_ARGUMENTS = {"Skip": "0", "Delay": "delay", "Batch": "7, within: 50us"}
PREAMBLE = """import "events.wake";
include <stdlib.h>;
param room: int;
param width: int;
param lap_room: int;
param core: int;
param niceness: int;
const delay: duration = 10us;
state shared: int;
on start { self->shared = graph_started(); }
on close { graph_closed(); }"""


def instance(node, shared="shared", with_key=True):
    if node.has("HOST_INPUT"):
        return f"input n{node.id}: {spelled(node.types[0])};"
    if node.has("HOST_OUTPUT"):
        return f"output n{node.id}: {spelled(node.inputs[0])};"
    given = f", given: {shared}" * ("shared state" in node.style)
    written = f"<{spelled(node.inputs[0])}>" if "written type" in node.style else ""
    return f"n{node.id} = H{node.id}{written}({node.id}{given}){per(node) * with_key};"


def per(node):
    return node.key and f" per {node.key}"


def start_of(wire):
    return f"n{wire.sender.id}" + ".other" * wire.port


def end_of(wire):
    return f"n{wire.receiver.id}" + f".{input_name(wire.input)}" * bool(wire.input)


def options_of(graph, wire):
    number = graph.wires.index(wire)
    words = {
        "DROPS": "full: drop",
        "DIVERTS": wire.partner and f"full: {end_of(wire.partner)}",
        "FOLDS": f"merge: {graph.name}_fold{number}",
        "OVERWRITES": "merge: last",
        "SUMS": "merge: sum",
        "ORS": "merge: or",
        "FEEDS_BACK": "feedback: lap_room" if number % 2 else "feedback",
        "TO_ALL": "all",
        "HANDS_OFF": "handoff: dispose",
    }
    options = [word for trait, word in words.items() if wire.has(trait)]
    options += [f"timeout: {wire.timeout}"] * bool(wire.timeout)
    options += [f"after: ({', '.join(f'n{gate.receiver.id}' for gate in wire.after)})"] * bool(
        wire.after
    )
    return f" [{', '.join(options)}]" * bool(options)


def wire_helpers(graph, wire):
    number, name = graph.wires.index(wire), wire.type
    if wire.has("FOLDS"):
        body = f"fold({number}, read_{name}(a), read_{name}(b)); return b;"
        yield f"c {{ static {name} {graph.name}_fold{number}({name} a, {name} b) {{ {body} }} }}"
    if wire.splice == "Map":
        yield f"c {{ static {name} {graph.name}_same{number}({name} event) {{ return event; }} }}"
    if wire.splice:
        arguments = SPLICE_ARGUMENTS.get(wire.splice, f"{graph.name}_same{number}")
        yield f"via{number} = {wire.splice}({arguments});"


def wiring(graph):
    """The instances and wires, of which some lie in the compound `box`."""
    inside = graph.compound
    is_keyed_whole = len({node.key for node in inside}) == 1
    outer = [instance(node) for node in graph.nodes if node not in inside]
    inner = [instance(node, "common", not is_keyed_whole) for node in inside]
    ports = {}
    for wire in graph.wires:
        if wire.has("DIVERTED"):
            continue
        start, end = start_of(wire), end_of(wire)
        if wire.sender in inside and wire.receiver not in inside:
            name = "from_" + start.replace(".", "_")
            ports[name] = ("output", wire.type, start)
            start = f"box.{name}"
        elif wire.receiver in inside and wire.sender not in inside:
            name = "to_" + end.replace(".", "_")
            ports[name] = ("input", wire.type, end)
            end = f"box.{name}"
        outer += wire_helpers(graph, wire)
        via = f"via{graph.wires.index(wire)} -> " * bool(wire.splice)
        is_inner = wire.sender in inside and wire.receiver in inside
        (inner if is_inner else outer).append(f"{start} -> {via}{end}{options_of(graph, wire)};")
    if not inside:
        return outer
    outer.append(compound("Box", inner, ports))
    if is_nested(graph):
        forwarded = {name: (side, kind, f"core.{name}") for name, (side, kind, _) in ports.items()}
        outer.append(compound("Shell", ["core = Box(common);"], forwarded))
    return outer + [
        f"box = {'Shell' if is_nested(graph) else 'Box'}(shared){per(inside[0]) * is_keyed_whole};"
    ]


def is_nested(graph):
    return graph.seed % 3 == 0


def compound(name, members, ports):
    for port, (side, kind, inner) in ports.items():
        wire = f"{port} -> {inner};" if side == "input" else f"{inner} -> {port};"
        members = members + [f"{side} {port}: {spelled(kind)}; {wire}"]
    return block(f"compound {name}(common: int)", members)


def stage_text(graph, stage):
    """The compound goes where its first instance does, and the others are named one by one."""
    path = "box.core." if is_nested(graph) else "box."
    members = [
        f"via{i}"
        for i, wire in enumerate(graph.wires)
        if wire.splice and wire.receiver.stage is stage
    ]
    for node in graph.nodes:
        if node.stage is stage and node not in graph.compound:
            members.append(f"n{node.id}")
        elif node.stage is stage and node is graph.compound[0]:
            members.append("box")
        elif node.stage is stage and stage is not graph.compound[0].stage:
            members.append(f"{path}n{node.id}")
    options = [f"threads: {stage.threads}"] + ["ordered"] * stage.ordered + stage.options
    return members and f"stage {stage.name}({', '.join(options)}) {{ {', '.join(members)} }}"


def wake_text(graph):
    handlers = [
        handler(graph, node) for node in graph.nodes if not node.has("HOST_INPUT", "HOST_OUTPUT")
    ]
    stages = filter(None, (stage_text(graph, stage) for stage in graph.stages))
    return "\n".join([f"graph {graph.name};", PREAMBLE, *handlers, *wiring(graph), *stages, ""])
