/* What wakec makes of users' C. */
#include <string.h>

#include "compiler/ctext.h"
#include "compiler/table.h"
#include "unit.h"

static Code *code(const char *text) { return code_new((Span){.end = strlen(text)}, text); }

/* The text ends in the block's closing brace, and then another. */
static bool ends_before_last(const char *text) {
  CodeEnd found = code_find_end(text, 0);
  return !found.problem && found.end == strlen(text) - 2;
}

TEST(braces_that_do_not_count) {
  CU_ASSERT(ends_before_last("{ { } }}"));
  CU_ASSERT(ends_before_last("{ \"}\\\"}\" '}' '\\'' '\"' }}"));
  CU_ASSERT(ends_before_last("{ /* } \" */ // } ' \\\n } \n }}"));
  CU_ASSERT(ends_before_last("{ \"/*\" \"//\" }}"));
  CU_ASSERT(ends_before_last("{\n#define OPEN { \\\n {\n#error don't\n}}"));
  CU_ASSERT(ends_before_last("{\n#if A\nif (a) {\n#elif B\nif (b) {\n#else\n{\n#endif\n} }}"));
  CU_ASSERT(ends_before_last("{\n#if 0\nit isn't C\n#endif\n}}"));
  CU_ASSERT(ends_before_last("{\n#if 0\nif (a) {\n#endif\n}}"));
  CU_ASSERT(ends_before_last("{\n# if 0 // off\n}\n#ifdef A\n#else\n}\n#endif\n}\n#endif\n}}"));
  CU_ASSERT(ends_before_last("{\n#if 0\n}\n#elif 0\n}\n#else\n{\n#endif\n} }}"));
  CU_ASSERT(ends_before_last("{\n#if 0 || A\n{\n#endif\n} }}"));
  CU_ASSERT(ends_before_last("{ int million = 1'000'000, thousand = 1'000; }}"));
}

static bool is_unclosed(const char *text, size_t offset, const char *what) {
  CodeEnd found = code_find_end(text, 0);
  return found.end == offset && same(found.problem, what);
}

TEST(what_is_not_closed) {
  CU_ASSERT(is_unclosed("{ { }", 0, "'{'"));
  CU_ASSERT(is_unclosed("[ 3;", 0, "'['"));
  CU_ASSERT(is_unclosed("{ /*/ }", 2, "comment"));
  CU_ASSERT(is_unclosed("{ \"a\n\" }", 2, "string"));
  CU_ASSERT(is_unclosed("{ '\\", 2, "character constant"));
}

TEST(mentions_and_calls) {
  const Code *body = code("ops->cancel(p); a.key; (now)(); emit /* */ (\"fail()\"); // keep(x)");
  CU_ASSERT(code_calls(body, "emit"));
  CU_ASSERT(code_mentions(body, "now") && !code_calls(body, "now"));
  CU_ASSERT(!code_mentions(body, "cancel") && !code_mentions(body, "key"));
  CU_ASSERT(!code_mentions(body, "fail") && !code_mentions(body, "keep"));
}

/* Each item as its names, with # before a macro and () after a function, and a semicolon. */
static void expect_items(const char *text, const char *expected) {
  CItems items = code_items(code(text));
  const char *summary = "";
  const char *joined = "";
  FOR_EACH (item, items) {
    FOR_EACH (name, item->names) summary = format("%s%s%s", summary, name_index ? " " : "", name);
    FOR_EACH (macro, item->macros) summary = format("%s#%s", summary, macro);
    summary = format("%s%s;", summary, item->function ? "()" : "");
    joined = format("%s%s", joined, item->code->text);
  }
  CU_ASSERT_STRING_EQUAL(summary, expected);
  CU_ASSERT_STRING_EQUAL(joined, text);
}

TEST(items_of_variables) {
  expect_items("static int a = f(1, 2), *b, c[N] = {1, 2};", "a b c;");
  expect_items("static const Point origin = (Point){0, 0}; extern int e;", "origin;;");
  expect_items("static void (*hook)(int n), (*table[2])(void);", "hook table;");
  expect_items("static _Atomic(int) n; static __thread size_t m __attribute__((unused));", "n;m;");
  expect_items("_Static_assert(sizeof(int) == 4, \"x\");", ";");
}

TEST(items_of_types) {
  expect_items("typedef struct Node { struct Inner { int i; } in; enum { A } e; } Node, *Link;",
               "Node Inner A Link;");
  expect_items("enum colour { RED = MAX(1, B), GREEN, };", "colour RED GREEN;");
  expect_items("struct later; typedef void Callback(int n);", ";Callback;");
  expect_items("typedef int (*Compare)(const void *a, const void *b);", "Compare;");
}

TEST(items_of_functions) {
  expect_items("int outside(int n); static int inside(int n);", ";inside;");
  expect_items("static struct node *find(Self *self) { int n; }\nint (now)(void) {}",
               "find();now();");
  expect_items("static void (*pick(int n))(void) { return 0; }", "pick();");
  expect_items("__attribute__((cold)) static Result run(void) {} /* the end */", "run();");
}

TEST(items_of_directives) {
  expect_items("#include <a.h> // why\n\n/* b */\n#define B(x) \\\n x;\nint c;\n", ";#B;c;");
  expect_items("#if A\nint f(void) {}\n#else\n#define G\nint f(void) {}\n#endif\nint h;",
               "f#G();h;");
  expect_items("#if 0\nint f(void) {\n#endif\nint h;", ";h;");
  expect_items(" /* only a comment */ ", ";");
  expect_items("", "");
}
