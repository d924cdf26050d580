"""Writes the C that includes a drawn graph and describes it to the checks, as script.h says."""


def bits(numbers):
    return f"{sum(1 << number for number in set(numbers))}U"


def either(words):
    return " | ".join(sorted(words)) or "0"


def braced(*fields):
    return "{" + ", ".join(map(str, fields)) + "}"


def has_main(graph):
    return not any(node.has("HOST_INPUT", "HOST_OUTPUT") for node in graph.nodes)


def role(graph, node):
    stage, traits = node.stage, set(node.traits)
    if node.has("ORDERED") and all(
        n.emits_in == "ON_EVENT" for n in graph.nodes if n.stage is stage
    ):
        traits.add("CUTS_CLEANLY")
    workers = 1 if not node.has("POOLED") else 0 if stage.threads == "width" else stage.threads
    looping = bits(
        wire.port for wire in graph.wires if wire.sender is node and wire.has("FEEDS_BACK")
    )
    entrance = f"&{graph.name}_n{node.id}_entrance" if node.has("HOST_INPUT") else "NULL"
    hooks = either(f"1 << {hook}" for hook in node.hooks)
    index = graph.stages.index(stage) if stage else "NONE"
    return braced(
        either(traits), hooks, node.emits_in, index, workers, node.ports, looping, entrance
    )


def order_of(graph, wire):
    """Plain wires between two instances share an order. An unordered pool's queue keeps none."""
    to = wire.receiver
    if to.has("POOLED") and not to.has("KEYED", "ORDERED") and not wire.is_call:
        return "NONE"
    alike = [
        w for w in graph.wires_into(to) if w.sender is wire.sender and w.is_plain and wire.is_plain
    ]
    return graph.wires.index(alike[0] if alike else wire)


def is_bounded(graph, wire):
    ends_are_threads = all(
        node.stage and node.stage.threads == 1 for node in (wire.sender, wire.receiver)
    )
    return (
        ends_are_threads
        and wire.is_plain
        and not wire.has("TO_ALL")
        and all(
            "capacity: room" in other.receiver.stage.options
            for other in graph.wires
            if other.sender is wire.sender
        )
    )


def link(graph, wire):
    # A send that must not wait does not wait for a timeout either.
    is_patient = wire.timeout == "1h" and not wire.sender.has("HOST_INPUT", "THREADLESS")
    is_direct = wire.is_call or (wire.has("DIVERTED") and wire.sender.stage is wire.receiver.stage)
    more = {
        "PATIENT": is_patient,
        "WITHIN_WORKER": is_direct and wire.sender.has("POOLED") and not wire.receiver.key,
        "BOUNDED": is_bounded(graph, wire),
    }
    traits = either(wire.traits | {trait for trait, holds in more.items() if holds})
    partner = graph.wires.index(wire.partner) if wire.partner else "NONE"
    gates = bits(graph.wires.index(gate) for gate in wire.after)
    loop = bits(node.id for node in graph.loop_of(wire.sender)) if wire.has("FEEDS_BACK") else 0
    ends = wire.sender.id, wire.port, wire.receiver.id, wire.input
    return braced(*ends, traits, order_of(graph, wire), partner, gates, loop)


def table(kind, name, rows):
    return (
        f"static const {kind} {name}[] = {{\n"
        + "".join(f"  {row}, /* {i} */\n" for i, row in enumerate(rows))
        + "};"
    )


def glue(graph):
    g = graph.name
    inputs = [node for node in graph.nodes if node.has("HOST_INPUT")]
    outputs = [node for node in graph.nodes if node.has("HOST_OUTPUT")]
    main = f"{g}_main" if has_main(graph) else "NULL"
    lines = [
        f"#define main {g}_main",
        f'#include "{g}.c"',
        "#undef WAKE_EVENT_VISITORS",
        "#undef main",
        '#include "glue.h"',
    ]
    lines += [f"GLUE_INPUT({g}, n{node.id}, {node.types[0]});" for node in inputs]
    lines += [f"GLUE_OUTPUT({g}, n{node.id}, {node.inputs[0]}, {node.id})" for node in outputs]
    lines += [
        f"GLUE_OPEN({g}, {', '.join(f'.on_n{node.id} = {g}_n{node.id}_glue' for node in outputs)})",
        table("Role", f"{g}_roles", [role(graph, node) for node in graph.nodes]),
        table("Link", f"{g}_links", [link(graph, wire) for wire in graph.wires]),
        f"static const Script {g}_script = {{{graph.seed}, {g}_roles, {g}_links, "
        f"{len(graph.nodes)}, {len(graph.wires)}, {g}_glue_open, {main}}};",
    ]
    return "\n".join(lines) + "\n"


def program(graphs):
    scripts = "".join(f"&{graph.name}_script, " for graph in graphs)
    return "".join(map(glue, graphs)) + f"const Script *const scripts[] = {{{scripts}NULL}};\n"
