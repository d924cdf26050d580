"""Writes the handler of a drawn instance. Its bodies leave their decisions to actor.c."""

SPELLING = {
    "Number": "uint64_t",
    "Bytes": "bytes",
    "String": "string",
    "Pointer": "struct Record *",
}
KEY_NUMBERS = {
    "": "0",
    "group": "key",
    "name": "group_of_name(key)",
    "label": "group_of_name(wake_str(key))",
    "tag": "group_of_tag(key)",
}
HEADS = {
    "ON_START": "on start",
    "ON_POLL": "on poll",
    "ON_FLUSH": "on flush",
    "ON_ALARM": "alarm later",
    "ON_WATCH": "watch ready",
    "ON_TICK": "every period",
    "ON_COMPLETED": "on completed",
    "ON_ERROR": "on error(e)",
    "ON_CLOSE": "on close",
}
DEEDS_BY_TRAIT = {
    "ENDS_BATCHES": {"END_BATCH": "end_batch()"},
    "ACKNOWLEDGES": {"ADVANCE": "wake_marker_advance(self->marker, self->me.sent)"},
    "HOLDS_BACK": {"HOLD_BACK": "hold_back(1)", "LET_GO": "let_go(WAKE_ALL)"},
    "ON_ALARM": {"SCHEDULE": "self->me.due = now() + delay; schedule(later, delay)"},
    "ON_WATCH": {
        "WATCH": "watch(ready, self->me.fd, self->me.fd_events)",
        "UNWATCH": "unwatch(ready)",
    },
    "HAS_DEADLINE": {
        "MOVE_DEADLINE": "schedule(deadline, 1000 * WAKE_HOUR)",
        "CANCEL_DEADLINE": "cancel(deadline)",
    },
    "LOOKS_OUT": {
        "LOOK_OUT": "watch(lookout, quiet_descriptor(), WAKE_READ | WAKE_STOP)",
        "STOP_LOOKING": "unwatch(lookout)",
    },
    "SUSPENDS": {"SUSPEND": "suspend()", "RESUME": "resume()"},
    "ON_POLL": {"SUSPEND": "suspend()"},
    "CAN_COMPLETE": {"COMPLETE": "complete()"},
    "CAN_FAIL": {"FAIL": 'fail("injected failure")'},
}


def spelled(type_name):
    return SPELLING.get(type_name, type_name)


def input_name(index):
    return f"in{index}" if index else "next"


def deeds_of(node):
    deeds = {}
    for port, made in enumerate(node.types):
        call, to = ("_to(other, ", "EMIT_OTHER") if port else ("(", "EMIT")
        if made == "Bytes" and "emitf" in node.style:
            deeds[to] = f'emitf{call}"%s", make_String(self->me.ticket))'
        elif "emits a variable" in node.style:
            deeds[to] = f"{{ {made} made = make_{made}(self->me.ticket); emit{call}made); }}"
        else:
            deeds[to] = f"emit{call}make_{made}(self->me.ticket))"
        if "in body" in node.style:
            deeds[
                to
            ] = f'errno = EDOM; {deeds[to]}; expect(errno == EDOM, "errno survives an emit")'
    for word in sorted(node.traits | node.hooks):
        deeds |= DEEDS_BY_TRAIT.get(word, {})
    cases = "".join(f"      case {deed}: {code}; break;\n" for deed, code in deeds.items())
    head = "for (Deed deed; (deed = next_deed(&self->me));) switch (deed)"
    return f"{head} {{\n{cases}      default: break;\n    }}"


def entering(node, hook):
    key = KEY_NUMBERS.get(node.key) or f"read_{node.inputs[0]}(key)"
    return f"enter(&self->me, id, {key}, {hook});"


def input_body(graph, node, index):
    taken = node.inputs[index]
    is_amount = any(
        wire.input == index and wire.has("SUMS", "ORS") for wire in graph.wires_into(node)
    )
    # wakec reads a large event in place only if it sees that no macro could be given its name.
    reading = f"read_{taken}(*&event)"
    lines = [entering(node, "ON_EVENT")]
    if is_amount:
        lines.append(f"take_amount(&self->me, {index}, event);")
    else:
        lines += [f"Ticket ticket = {reading};", f"take(&self->me, {index}, ticket);"]
    if node.has("COUNTS"):
        lines.append("count(taken, 1); observe(waits, 1);" if node.id % 2 else "count(taken, 2);")
    if "asks" in node.style:
        lines.append("hear_answers(&self->me, stopping(), can_watch(), simulated());")
    if "shared state" in node.style:
        lines.append('expect(given == SHARED_VALUE, "shared state is passed");')
    if "keep" in node.style and index == 0:
        lines.append(f"if (self->keeps) read_{taken}(self->kept);")
        lines.append("char *space = malloc(kept_size(event));")
        lines.append(f"read_{taken}(keep_in(event, space)); free(space);")
        lines.append("forget(self->kept); self->kept = keep(event); self->keeps = true;")
    lines.append(
        deeds_of(node) if "in body" in node.style and index == 0 else f"{graph.name}_act(self);"
    )
    if not is_amount:
        lines.append(f'expect({reading} == ticket, "an event lasts until its body returns");')
    if "changes its event" in node.style:
        lines.append("explicit_bzero(&event, sizeof event);")
    return "\n    ".join(lines)


def hook_body(graph, node, hook):
    lines = [entering(node, hook)]
    if hook == "ON_START" and node.has("ACKNOWLEDGES"):
        lines.append("self->marker = wake_marker_open(WAKE_NODE);")
        lines.append(
            "wake_marker_listen(self->marker, &(wake_marker_listener){.handled = acknowledge});"
        )
    lines += ["hear_alarm(&self->me, now());"] * (hook == "ON_ALARM") + ["hear_error(e);"] * (
        hook == "ON_ERROR"
    )
    lines += ["forget(self->kept);"] * (hook == "ON_CLOSE" and "keep" in node.style)
    return " ".join(lines + [f"{graph.name}_act(self);"])


def handler(graph, node):
    holder = "local" if node.has("POOLED") and not node.key else "state"
    is_generic = node.style & {"inferred type", "written type"}
    inputs = [
        "T" if is_generic and index == 0 else spelled(each)
        for index, each in enumerate(node.inputs)
    ]
    period = "period: duration = " + (
        "2ms" if node.key else "100us" if node.has("SOURCE") else "500us"
    )
    parameters = (
        ["id: int"]
        + ["given: int"] * ("shared state" in node.style)
        + [period] * ("ON_TICK" in node.hooks)
    )
    members = [f"output{' other' * port}: {spelled(each)};" for port, each in enumerate(node.types)]
    members.append(f"{holder} me: Witness;")
    members += [f"{holder} padding: char[300];"] * ("large state" in node.style)
    if "keep" in node.style:
        members.append(f"{holder} kept: {inputs[0]}; {holder} keeps: bool;")
    members += ["state marker: wake_marker *;"] * node.has("ACKNOWLEDGES")
    members += ["counter taken; histogram waits;" if node.id % 2 else "gauge taken;"] * node.has(
        "COUNTS"
    )
    members += ['alarm deadline { expect(false, "a cancelled alarm stays silent"); }'] * node.has(
        "HAS_DEADLINE"
    )
    members += [
        'watch lookout { expect(stopping(), "a quiet watch stays silent"); unwatch(lookout); }'
    ] * node.has("LOOKS_OUT")
    if node.hooks or len(inputs) > 1 or "in body" not in node.style:
        members.append(
            f"c {{\n    static void {graph.name}_act(Self *self) {{ {deeds_of(node)} }}\n  }}"
        )
    for index, taken in enumerate(inputs):
        taken = "const " * ("const input" in node.style and node.inputs[index] != "Pointer") + taken
        members.append(
            f"on {input_name(index)}(event: {taken}) {{\n    {input_body(graph, node, index)}\n  }}"
        )
    members += [
        f"{head} {{ {hook_body(graph, node, hook)} }}"
        for hook, head in HEADS.items()
        if hook in node.hooks
    ]
    return block(f"handler H{node.id}{'<T>' * bool(is_generic)}({', '.join(parameters)})", members)


def block(head, members):
    return "\n  ".join([head + " {", *members]) + "\n}"
