/* Draws a trial from the graph's seed and the trial's number. */
#include "trial.h"

Trial trial;

static uint64_t dice;

#define ONE_OF(...) \
  ((const int[]){__VA_ARGS__})[draw(&dice, sizeof(int[]){__VA_ARGS__} / sizeof(int))]

static bool one_in(uint32_t times) { return draw(&dice, times) == 0; }

static bool any_role_is(unsigned traits) {
  FOR_EACH_ROLE (id)
    if (role_is(id, traits)) return true;
  return false;
}

static bool any_link_is(unsigned traits) {
  FOR_EACH_LINK (id)
    if (link_is(id, traits)) return true;
  return false;
}

/* With a tiny queue each event costs a switch of threads, so there are fewer. */
static void draw_load(void) {
  Settings *settings = &trial.settings;
  settings->room = ONE_OF(1, 1, 2, 3, 7, 64, 64, 1000, 5000);
  settings->width = ONE_OF(1, 2, 2, 3, 4);
  settings->simulate_seed = draw(&dice, 1000000);
  settings->lap_room = AMPLE_LAP_ROOM;
  trial.budget = settings->room < 64 ? ONE_OF(100, 400, 800) : ONE_OF(400, 2000, 5000);
  if (one_in(50)) trial.budget *= 4;
  FOR_EACH_ROLE (id)
    trial.quota[id] = one_in(8) ? draw(&dice, 3) : 1 + draw(&dice, trial.budget / 3);
  trial.groups = ONE_OF(1, 3, 13, 13, any_link_is(TO_ALL) ? 13 : MOST_GROUPS);
  trial.has_giants = one_in(60);
  trial.on_one_core = one_in(6);
}

static Hook draw_hook(int id) {
  Hook usual = role_is(id, SOURCE) ? role_of(id)->emits_in : ON_EVENT;
  Hook any = draw(&dice, HOOK_COUNT);
  return has_hook(id, any) && !one_in(4) ? any : usual;
}

static void aim_fault(FaultKind kind, int id) {
  Hook hook = kind == COMPLETION && role_is(id, KEYED) ? ON_START : draw_hook(id);
  if (kind == COMPLETION && hook >= ON_COMPLETED) return;
  bool is_often = hook == ON_EVENT || role_is(id, KEYED);
  int most = is_often ? ONE_OF(2, 20, (int)trial.budget / 8) : hook == ON_FLUSH ? 5 : 1;
  trial.faults[id] = (Fault){kind, hook, 1 + (int)draw(&dice, most)};
}

/* An event that a key refuses counts as dealt with, for a gate and for a marker. */
static bool key_may_refuse(int id) {
  uint64_t gates = 0;
  FOR_EACH_LINK (link) gates |= link_of(link)->gates;
  FOR_EACH_LINK (link)
    if (link_of(link)->to == id && gates & bit(link)) return false;
  return has_hook(id, ON_START) && !any_role_is(ACKNOWLEDGES);
}

static bool can_suffer(int id, FaultKind kind) {
  if (kind == FAILURE) return role_is(id, CAN_FAIL);
  if (kind == COMPLETION)
    return role_is(id, CAN_COMPLETE) && (!role_is(id, KEYED) || key_may_refuse(id));
  return !role_is(id, HOST_INPUT);
}

static void add_fault(FaultKind kind) {
  if ((kind == STOP || kind == ABORT) && !trial.through_main && one_in(2)) {
    trial.host_fault = kind;
    trial.host_fault_at = draw(&dice, trial.budget / 2);
    return;
  }
  for (int tries = 0; tries < 10; tries++) {
    int id = (int)draw(&dice, trial.script->role_count);
    if (!can_suffer(id, kind)) continue;
    aim_fault(kind, id);
    return;
  }
}

static void complete_the_sinks(void) {
  FOR_EACH_ROLE (id)
    if (!role_of(id)->ports && can_suffer(id, COMPLETION)) aim_fault(COMPLETION, id);
}

static void add_several_faults(void) {
  if (any_link_is(FEEDS_BACK) && one_in(2)) trial.settings.lap_room = ONE_OF(1, 5, 300);
  for (int left = ONE_OF(1, 2, 3); left; left--)
    add_fault(ONE_OF(FAILURE, FAILURE, COMPLETION, STOP, ABORT));
}

void draw_trial(const Script *script, int number) {
  if (number == REPEATING_TRIAL) number--;
  dice = mix(script->seed * 64 + (uint64_t)number);
  trial = (Trial){.script = script, .seed = dice, .through_main = number == MAIN_TRIAL};
  trial.settings.simulate = trial.through_main ? one_in(3) : number % 2;
  draw_load();
  if (trial.through_main) {
    FaultKind kind = ONE_OF(NO_FAULT, FAILURE, STOP, STOP, COMPLETION);
    /* That would be a failure which only the message tells of. */
    if (kind && !(kind == COMPLETION && any_role_is(ACKNOWLEDGES))) add_fault(kind);
    return;
  }
  enum { CALM, STAYING, FAILING, INTERRUPTED, COMPLETING, TURBULENT } round = number / 2;
  if (round == FAILING) add_fault(FAILURE);
  if (round == INTERRUPTED) add_fault(one_in(3) ? ABORT : STOP);
  if (round == COMPLETING) one_in(2) ? add_fault(COMPLETION) : complete_the_sinks();
  if (round == TURBULENT) add_several_faults();
  trial.sources_stay = round == STAYING || (round != CALM && one_in(3));
  if (trial.settings.lap_room != AMPLE_LAP_ROOM) trial.sources_stay = false;
}
