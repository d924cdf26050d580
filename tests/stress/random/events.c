/* Makes and reads the events of random graphs. Every byte follows from the ticket. */
#include "events.h"

#include <stdlib.h>

#include "ledger.h"
#include "loan.h"
#include "payloads.h"

/* A loan is the group and a NUL, then the ticket, letters and a NUL. */
enum { NAME_SIZE = 4, TICKET_DIGITS = 4, GIANT = 5 << 20 };

#define LENGTH(array) (sizeof(array) / sizeof *(array))

static void require_intact(bool is_intact, Ticket ticket) {
  REQUIRE(is_intact, "event %u is damaged", ticket);
}

static Ticket known(uint64_t ticket) {
  REQUIRE(ticket && ticket <= PEEK(ledger.last_ticket), "an event came that nobody sent");
  return (Ticket)ticket;
}

static void write_digits(char *digits, uint32_t number, int count) {
  for (int i = 0; i < count; i++) digits[i] = (char)('a' + (number >> 4 * i & 15));
}

static uint32_t read_digits(const char *digits, int count) {
  uint32_t number = 0;
  for (int i = 0; i < count; i++) number |= (uint32_t)(digits[i] - 'a') << 4 * i;
  return number;
}

/* Mostly few, and now and then more than a chunk of a queue, or than a whole queue. */
static size_t letter_count(Ticket ticket) {
  uint64_t chance = mix(ticket ^ trial.seed);
  if (trial.has_giants && ticket % 512 == 16) return GIANT;
  return chance % 499 ? chance % 41 : chance % 90000;
}

static char letter_of(Ticket ticket) { return (char)('A' + ticket % 26); }

static char *loan_for(Ticket ticket) {
  Record *record = &records[ticket];
  if (record->text) return record->text;
  size_t count = letter_count(ticket);
  char *loan = record->text = malloc(NAME_SIZE + TICKET_DIGITS + count + 1);
  REQUIRE(loan, "out of memory");
  write_digits(loan, record->group, NAME_SIZE - 1);
  loan[NAME_SIZE - 1] = loan[NAME_SIZE + TICKET_DIGITS + count] = '\0';
  write_digits(loan + NAME_SIZE, ticket, TICKET_DIGITS);
  memset(loan + NAME_SIZE + TICKET_DIGITS, letter_of(ticket), count);
  return loan;
}

void end_loan(Ticket ticket) {
  char *loan = records[ticket].text;
  if (loan) explicit_bzero(loan, NAME_SIZE + TICKET_DIGITS + letter_count(ticket));
  free(loan);
}

static bool has_letters(wake_bytes text, Ticket ticket) {
  return text.size == letter_count(ticket) &&
         (!text.size || (*text.data == letter_of(ticket) &&
                         memcmp(text.data, text.data + 1, text.size - 1) == 0));
}

uint32_t group_of_name(wake_bytes name) {
  return name.size == NAME_SIZE - 1 ? read_digits(name.data, NAME_SIZE - 1) : UINT32_MAX;
}

static Tag tag_for(Ticket ticket) {
  return (Tag){records[ticket].group % 3, records[ticket].group / 3};
}
uint32_t group_of_tag(Tag tag) { return tag.high * 3 + tag.low; }

static void require_group(uint32_t group, Ticket ticket) {
  require_intact(group == records[ticket].group, ticket);
}

/* A high bit that changes slowly, so that `merge: or` has something to lose. */
Number make_Number(Ticket ticket) { return ticket | bit(16 + (int)(ticket / 8 % 48)); }

Ticket read_Number(Number event) {
  Ticket ticket = known(event % MOST_TICKETS);
  require_intact(event == make_Number(ticket), ticket);
  return ticket;
}

String make_String(Ticket ticket) { return loan_for(ticket) + NAME_SIZE; }
Ticket read_String(String event) { return read_Bytes(wake_str(event)); }

Bytes make_Bytes(Ticket ticket) {
  return (Bytes){make_String(ticket), TICKET_DIGITS + letter_count(ticket)};
}

Ticket read_Bytes(Bytes event) {
  Ticket ticket = known(event.size < TICKET_DIGITS ? 0 : read_digits(event.data, TICKET_DIGITS));
  require_intact(
      has_letters((Bytes){event.data + TICKET_DIGITS, event.size - TICKET_DIGITS}, ticket), ticket);
  return ticket;
}

Pointer make_Pointer(Ticket ticket) { return &records[ticket]; }
Ticket read_Pointer(Pointer event) { return known((uint64_t)(event - records)); }

Plain make_Plain(Ticket ticket) { return (Plain){ticket, records[ticket].group}; }

Ticket read_Plain(Plain event) {
  require_group(event.group, known(event.ticket));
  return event.ticket;
}

static void fill(uint64_t *copies, size_t count, Ticket ticket) {
  for (size_t i = 0; i < count; i++) copies[i] = ticket;
}

static Ticket read_copies(const uint64_t *copies, size_t count, uint32_t group) {
  Ticket ticket = known(*copies);
  require_intact(memcmp(copies, copies + 1, (count - 1) * sizeof *copies) == 0, ticket);
  require_group(group, ticket);
  return ticket;
}

Bulky make_Bulky(Ticket ticket) {
  Bulky event = {.group = records[ticket].group, .tag = tag_for(ticket)};
  fill(event.copies, LENGTH(event.copies), ticket);
  return event;
}

Ticket read_Bulky(Bulky event) {
  return read_copies(event.copies, LENGTH(event.copies), event.group);
}

Huge make_Huge(Ticket ticket) {
  Huge event;
  event.group = records[ticket].group;
  fill(event.copies, LENGTH(event.copies), ticket);
  return event;
}

Ticket read_Huge(Huge event) {
  return read_copies(event.copies, LENGTH(event.copies), event.group);
}

Texted make_Texted(Ticket ticket) {
  const char *loan = loan_for(ticket);
  size_t count = letter_count(ticket);
  wake_bytes letters = {count ? loan + NAME_SIZE + TICKET_DIGITS : NULL, count};
  return (Texted){ticket, records[ticket].group, wake_str(loan), loan, letters};
}

Ticket read_Texted(Texted event) {
  Ticket ticket = known(event.ticket);
  require_group(event.group, ticket);
  require_group(group_of_name(event.name), ticket);
  require_group(group_of_name(wake_str(event.label)), ticket);
  require_intact(has_letters(event.text, ticket), ticket);
  return ticket;
}

Nested make_Nested(Ticket ticket) {
  Texted inner = make_Texted(ticket);
  return (Nested){tag_for(ticket), inner.name, inner, {{NULL, 0}, make_Bytes(ticket)}};
}

Ticket read_Nested(Nested event) {
  Ticket ticket = read_Texted(event.inner);
  require_group(group_of_tag(event.tag), ticket);
  require_group(group_of_name(event.name), ticket);
  require_intact(!event.parts[0].size && read_Bytes(event.parts[1]) == ticket, ticket);
  return ticket;
}
