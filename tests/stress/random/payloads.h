/* For each type of events.wake: an event for a ticket, and the ticket of an event that is intact.
 */
#ifndef PAYLOADS_H
#define PAYLOADS_H

#include "script.h"

typedef uint64_t Number;
typedef wake_bytes Bytes;
typedef const char *String;
typedef struct Record *Pointer;

#define DECLARE_PAYLOAD(Type)      \
  Type make_##Type(Ticket ticket); \
  Ticket read_##Type(Type event)

DECLARE_PAYLOAD(Number);
DECLARE_PAYLOAD(Bytes);
DECLARE_PAYLOAD(String);
DECLARE_PAYLOAD(Pointer);
DECLARE_PAYLOAD(Plain);
DECLARE_PAYLOAD(Bulky);
DECLARE_PAYLOAD(Huge);
DECLARE_PAYLOAD(Texted);
DECLARE_PAYLOAD(Nested);

/* The group that a key stands for. */
uint32_t group_of_name(wake_bytes name);
uint32_t group_of_tag(Tag tag);

#endif
