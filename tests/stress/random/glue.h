/* Joins the host's calls of a drawn graph to its Script. glue.py uses these after the graph's C. */
#ifndef GLUE_H
#define GLUE_H

#include "actor.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parts of names
#define GLUE_INPUT(G, IN, Type)                                                            \
  static int G##_##IN##_glue(void *to, Method method, const Ticket *tickets, int count) {  \
    Type events[MOST_AT_ONCE];                                                             \
    for (int i = 0; i < count; i++) events[i] = make_##Type(tickets[i]);                   \
    if (method == SEND_MANY)                                                               \
      return (int)G##_##IN##_send_many(to, count ? events : NULL, (size_t)count);          \
    if (count != 1) return WAKE_FAILED;                                                    \
    if (method == SEND) return G##_##IN##_send(to, *events);                               \
    if (method == TRY_SEND) return G##_##IN##_try_send(to, *events);                       \
    if (method == SEND_WITHIN) return G##_##IN##_send_within(to, *events, 30 * WAKE_US);   \
    return G##_##IN##_sender_send(to, *events);                                            \
  }                                                                                        \
  static void *G##_##IN##_glue_open(void *graph) { return G##_##IN##_sender_open(graph); } \
  static void G##_##IN##_glue_close(void *sender) { G##_##IN##_sender_close(sender); }     \
  static const Entrance G##_##IN##_entrance = {G##_##IN##_glue, G##_##IN##_glue_open,      \
                                               G##_##IN##_glue_close}

#define GLUE_OUTPUT(G, OUT, Type, id)                       \
  static void G##_##OUT##_glue(void *user, Type event) {    \
    expect(user == &scripts, "a callback gets its `user`"); \
    receive(id, read_##Type(event));                        \
    read_##Type(event);                                     \
  }

/* The rest of the arguments set the callbacks. */
#define GLUE_OPEN(G, ...)                                                      \
  static wake_graph *G##_glue_open(const Settings *given, wake_error *error) { \
    G##_config config = {.room = given->room,                                  \
                         .width = given->width,                                \
                         .lap_room = given->lap_room,                          \
                         .core = given->core,                                  \
                         .niceness = given->niceness,                          \
                         .simulate = given->simulate,                          \
                         .simulate_seed = given->simulate_seed,                \
                         .user = (void *)&scripts,                             \
                         __VA_ARGS__};                                         \
    return G##_graph(G##_open(&config, error));                                \
  }
// NOLINTEND(bugprone-macro-parentheses)

#endif
