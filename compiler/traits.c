/* Reads each instance's C for its traits. In doubt, an instance is neither pure nor commutative. */
#include "traits.h"

#include "cnames.h"
#include "table.h"

static const char blocking_calls[] =
    "sleep usleep nanosleep clock_nanosleep pause sigwait sigsuspend read pread readv write pwrite "
    "writev recv recvfrom recvmsg send sendto sendmsg accept connect getaddrinfo poll select "
    "epoll_wait open fopen flock fsync fdatasync fgets fread getline getchar fgetc scanf fscanf "
    "system waitpid sem_wait pthread_join pthread_mutex_lock pthread_cond_wait "
    "pthread_cond_timedwait pthread_barrier_wait thrd_sleep";

static const char ordered_calls[] =
    "printf fprintf dprintf vprintf vfprintf puts fputs putchar putc fputc fwrite fflush perror "
    "syslog read write writev recv recvfrom send sendto fgets fread getline getchar fgetc scanf "
    "fscanf system rand random drand48 lrand48 strtok localtime gmtime complete suspend";

typedef LIST(const Code) Codes;

typedef struct {
  const Table *items; /* of the graph's c blocks, by the names that they define */
  Table seen;
  Codes codes;
  bool shares; /* it uses something that all threads could write */
} Reach;

static bool defines_variable(const CItem *item) {
  const Code *code = item->code;
  if (item->function || item->macros.count || !item->names.count) return false;
  if (code_mentions(code, "typedef") || code_token_is(code, 0, "const") ||
      code_token_is(code, 1, "const"))
    return false;
  bool is_type = code_token_is(code, code->tokens.count - 2, "}");
  FOR_EACH (token, code->tokens)
    if (same(token->text, "=") && !code_token_is(code, 0, "enum")) is_type = false;
  return !is_type;
}

static void reach_bindings(Reach *reach, const Instance *instance) {
  LIST(const Binding) reached = {0};
  FOR_EACH (binding, instance->scope) APPEND(reached, binding);
  FOR_EACH (binding, reached) {
    if (table_add(&reach->seen, format("%d", binding->index), binding)) continue;
    reach->shares |= binding->kind == BINDING_SHARED;
    if (!binding->value) continue;
    if (same(binding->type->spelling, "function")) APPEND(reach->codes, binding->value->code);
    FOR_EACH (used, binding->value->uses) APPEND(reached, used);
  }
}

/* Returns how many of the codes are the handler's own. They come first. */
static int reach_instance(Reach *reach, const Instance *instance) {
  FOR_EACH (input, instance->inputs)
    if (input->body) APPEND(reach->codes, input->body);
  FOR_EACH (trigger, instance->triggers) APPEND(reach->codes, trigger->body);
  for (int hook = 0; hook < HOOK_COUNT; hook++)
    if (instance->hooks[hook]) APPEND(reach->codes, instance->hooks[hook]);
  FOR_EACH (block, instance->helpers) {
    CItems items = code_items(block);
    FOR_EACH (item, items) {
      reach->shares |= defines_variable(item);
      APPEND(reach->codes, item->code);
    }
  }
  int own = reach->codes.count;
  reach_bindings(reach, instance);
  FOR_EACH (code, reach->codes) {
    FOR_EACH (token, code->tokens) {
      const CItem *item = token->member ? NULL : table_get(reach->items, token->text);
      if (!item || table_add(&reach->seen, token->text, item)) continue;
      reach->shares |= defines_variable(item);
      APPEND(reach->codes, item->code);
    }
  }
  return own;
}

static Stalls stalls_at(const CToken *token) {
  if (token->kind != CTOKEN_NAME) return STALLS_NEVER;
  if (is_one_of(token->text, "for while goto")) return STALLS_POSSIBLY;
  if (!token->called || is_c_keyword(token->text) ||
      is_one_of(token->text,
                "emit emit_to emitf emitf_to complete fail keep forget now count observe"))
    return STALLS_NEVER;
  return !token->member && is_one_of(token->text, blocking_calls) ? STALLS_BY_DESIGN
                                                                  : STALLS_POSSIBLY;
}

static Stalls stalls_of(const Instance *instance, const Reach *reach, int own) {
  /* The host's callback may do anything, and so may a function that is passed in. */
  Stalls worst = instance->kind == INSTANCE_HOST_OUTPUT || reach->codes.count > own
                     ? STALLS_POSSIBLY
                     : STALLS_NEVER;
  FOR_EACH (code, reach->codes) {
    FOR_EACH (token, code->tokens) {
      Stalls stalls = stalls_at(token);
      if (stalls && instance->standard && code_index < own) stalls = STALLS_SELDOM;
      if (stalls > worst) worst = stalls;
    }
  }
  return worst;
}

static bool has_effects(const Code *code) {
  bool in_body = code->tokens.count && !code_token_is(code, 0, "static");
  FOR_EACH (token, code->tokens) {
    if (token->called && !token->member && is_one_of(token->text, ordered_calls)) return true;
    if (in_body && same(token->text, "static") && !code_token_is(code, token_index + 1, "const"))
      return true;
    in_body |= same(token->text, "{");
  }
  return false;
}

static bool emits(const Code *code) {
  if (!code) return false;
  FOR_EACH (token, code->tokens)
    if (is_one_of(token->text, "emit emit_to emitf emitf_to")) return true;
  return false;
}

/* In a pool each worker runs the hooks, so what they emit would come several times. */
static bool is_pure(const Instance *instance, const Reach *reach) {
  if (instance->kind != INSTANCE_HANDLER || !instance->inputs.count || !instance->outputs.count ||
      reach->shares)
    return false;
  FOR_EACH (code, reach->codes)
    if (has_effects(code)) return false;
  if (instance->key_type) return true;
  FOR_EACH (state, instance->states)
    if (!state->local) return false;
  for (int hook = 0; hook < HOOK_COUNT; hook++)
    if (emits(instance->hooks[hook])) return false;
  return !instance->triggers.count && !instance->hooks[HOOK_FLUSH];
}

static bool is_integer_state(const Instance *instance, const char *name) {
  FOR_EACH (state, instance->states) {
    if (!same(state->name, name)) continue;
    return c_arithmetic(state->type->spelling).kind == ARITHMETIC_INTEGER;
  }
  return false;
}

/* Whether each statement is `self->n += ...`, `^= ...` or `++`, or drops a value with (void).
 * One state must always take the same operator. */
static bool only_adds(const Instance *instance, const Code *body, Table *operators) {
  for (int at = 0; at < body->tokens.count; at++) {
    if (!code_token_is(body, at + 1, "void")) {
      if (!code_token_is(body, at, "self") || at + 3 >= body->tokens.count) return false;
      const char *name = body->tokens.items[at + 2]->text;
      const char *sign = body->tokens.items[at + 3]->text;
      if (is_one_of(sign, "++ -- -=")) sign = "+=";
      const char *earlier = table_add(operators, name, sign);
      if (!is_integer_state(instance, name) || !is_one_of(sign, "+= ^= |= &=") ||
          (earlier && !same(earlier, sign)))
        return false;
    }
    for (at++; at < body->tokens.count && !code_token_is(body, at, ";"); at++)
      if (body->tokens.items[at]->called || code_token_is(body, at, "self")) return false;
  }
  return true;
}

static bool is_commutative(const Instance *instance) {
  Table operators = {0};
  FOR_EACH (input, instance->inputs)
    if (!input->body || !only_adds(instance, input->body, &operators)) return false;
  return instance->inputs.count && !instance->triggers.count && !instance->hooks[HOOK_FLUSH];
}

Traits *study_traits(const Graph *graph) {
  Table items = {0};
  FOR_EACH (block, graph->c_blocks) {
    CItems found = code_items(block);
    FOR_EACH (item, found) {
      FOR_EACH (name, item->names) table_add(&items, name, item);
      FOR_EACH (name, item->macros) table_add(&items, name, item);
    }
  }
  Traits *traits = NEW_ARRAY(Traits, graph->instances.count);
  FOR_EACH (instance, graph->instances) {
    Reach reach = {.items = &items};
    int own = reach_instance(&reach, instance);
    traits[instance->index] = (Traits){stalls_of(instance, &reach, own), is_pure(instance, &reach),
                                       is_commutative(instance)};
  }
  return traits;
}
