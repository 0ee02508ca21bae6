// Queries and the summary on a recording with inlined code, small enough to add up by hand.
// `fill` is the user's and `push` a system header's; both are inlined everywhere.
//
//   main, line 1                              2
//   main, line 2 -> fill, line 7              5
//                   -> push, line 7          20, and its call to grow in libc 300
//   main, line 3 -> push, line 7             30
//   main, line 4                              3, and its call to work 140
#include "analysis/hot_line.h"
#include "api/session.h"
#include "base/memory.h"
#include "query/annotation.h"
#include "query/breakdown.h"
#include "query/choice.h"
#include "query/relatives.h"
#include "terminal/summary.h"

#include <glib.h>

enum { APP = 1, LIBC };
enum { MAIN = 1, WORK, GROW };
enum { FILL = 1, PUSH_IN_FILL, PUSH_IN_MAIN };

static StringId text(Profile *profile, const char *string) {
  return profile_intern(profile, str_from(string));
}

static LocationId spend(Profile *profile, Location location, int64_t cost) {
  LocationId id = (LocationId)VEC_PUSH(&profile->locations, location);
  *profile_add_cost(profile, (Cost){.location = id}) = cost;
  return id;
}

static Profile *make_profile(void) {
  Profile *p = profile_new();
  StringId app = text(p, "/home/me/app.c"), box = text(p, "/usr/include/box.h");
  StringId push = text(p, "push"), fill = text(p, "fill");
  p->flags = PROFILE_HAS_EXACT_INCLUSIVE | PROFILE_HAS_CALL_COUNTS;
  VEC_PUSH(&p->events, (Event){.name = text(p, "Ir"), .unit = text(p, "instructions")});
  VEC_RESIZE(&p->parts, 1);
  VEC_RESIZE(&p->threads, 1);
  VEC_PUSH(&p->objects, (Object){.path = text(p, "/home/me/app"), .flags = OBJECT_IS_PROGRAM});
  VEC_PUSH(&p->objects, (Object){.path = text(p, "/usr/lib/libc.so.6"),
                                 .debug_advice = text(p, "install libc6-dbg"),
                                 .flags = OBJECT_IS_SYSTEM | OBJECT_LACKS_LINES});
  VEC_PUSH(&p->functions,
           (Function){.name = text(p, "main"), .object = APP, .file = app, .line = 1});
  VEC_PUSH(&p->functions,
           (Function){.name = text(p, "work"), .object = APP, .file = app, .line = 9});
  VEC_PUSH(&p->functions, (Function){.name = text(p, "grow"), .object = LIBC});
  VEC_PUSH(&p->inlines, (Inline){INLINE_NONE, fill, fill, app, 6, app, 2});
  VEC_PUSH(&p->inlines, (Inline){FILL, push, push, box, 6, app, 7});
  VEC_PUSH(&p->inlines, (Inline){INLINE_NONE, push, push, box, 6, app, 3});
  VEC_PUSH(&p->sources,
           (Source){.file = app,
                    .text = STR("int main(void) {\n  fill(box);\n  push(box);\n  work();\n}\n"
                                "static void fill(Box *box) {\n  push(box); // \033\n}\n"
                                "void work(void) {\n  spin();\n}\n")});

  spend(p, (Location){.function = MAIN, .file = app, .line = 1}, 2);
  spend(p, (Location){.function = MAIN, .file = app, .line = 7, .inlined = FILL}, 5);
  spend(p, (Location){.function = MAIN, .file = box, .line = 7, .inlined = PUSH_IN_MAIN}, 30);
  spend(p, (Location){.function = WORK, .file = app, .line = 10}, 140);
  spend(p, (Location){.function = GROW}, 300);
  LocationId grows =
      spend(p, (Location){.function = MAIN, .file = box, .line = 7, .inlined = PUSH_IN_FILL}, 20);
  LocationId works = spend(p, (Location){.function = MAIN, .file = app, .line = 4}, 3);
  *profile_add_call(p, (Call){.callee = MAIN}) = 500;
  *profile_add_call(p, (Call){.count = 4, .site = grows, .callee = GROW}) = 300;
  *profile_add_call(p, (Call){.count = 1, .site = works, .callee = WORK}) = 140;
  return p;
}

typedef struct {
  Profile *profile;
  View view;
  Graph graph;
} Fixture;

static void set_up(Fixture *fixture, gconstpointer choice) {
  Error error;
  fixture->profile = make_profile();
  fixture->view = view_of(fixture->profile);
  g_assert_true(choice_apply(choice, &fixture->view, &error));
  fixture->graph = graph_new(&fixture->view);
}

static void tear_down(Fixture *fixture, G_GNUC_UNUSED gconstpointer choice) {
  graph_free(&fixture->graph);
  view_free(&fixture->view);
  profile_free(fixture->profile);
}

static void append_row(GString *list, const Row *row) {
  g_assert_cmpuint(row->estimates, ==, 0);
  g_string_append_printf(list, "%.*s:%u %ld/%ld ", STR_ARGS(row->name), row->line,
                         row->self ? *row->self : 0, *row->inclusive);
}

// Each row is "name:line self/inclusive".
static void assert_rows(Fixture *fixture, RowList rows, const char *expected) {
  rows = rows_page(&fixture->graph.arena, &fixture->graph, rows, &(Paging){.top = SIZE_MAX}).rows;
  g_autoptr(GString) list = g_string_new(NULL);
  for (size_t i = 0; i < rows.count; i++)
    append_row(list, &rows.items[i]);
  g_assert_cmpstr(g_strchomp(list->str), ==, expected);
}

static RowList rows_by(Fixture *fixture, Breakdown breakdown) {
  return breakdown_rows(&fixture->graph.arena, &fixture->graph, breakdown);
}

static Scope scope_named(Fixture *fixture, const char *name) {
  Scope scope;
  Error error;
  g_assert_true(scope_find(&fixture->graph.arena, &fixture->graph, str_from(name), &scope, &error));
  return scope;
}

static void assert_annotation(Fixture *fixture, const char *name, const char *expected) {
  Scope scope = scope_named(fixture, name);
  AUTO_SOURCE_TEXT SourceText source = {.profile = fixture->profile};
  Annotation annotation = annotation_new(&fixture->graph.arena, &scope, &source, 0);
  g_autoptr(GString) list = g_string_new(NULL);
  for (size_t i = 0; i < annotation.count; i++)
    append_row(list, &annotation.lines[i].row);
  g_assert_cmpstr(g_strchomp(list->str), ==, expected);
}

static void test_breakdowns(Fixture *fixture, G_GNUC_UNUSED gconstpointer choice) {
  assert_rows(fixture, rows_by(fixture, BY_FUNCTION),
              "grow:0 300/300 work:9 140/140 main:1 60/500");
  assert_rows(fixture, rows_by(fixture, BY_INLINE),
              "grow:0 300/300 work:9 140/140 push:6 50/350 main:1 5/500 fill:6 5/325");
  assert_rows(fixture, rows_by(fixture, BY_LINE),
              "grow:0 300/300 work:10 140/140 push:7 50/350 fill:7 5/325 main:4 3/143 main:1 2/2 "
              "main:2 0/325 main:3 0/30");
}

static void test_annotation(Fixture *fixture, G_GNUC_UNUSED gconstpointer choice) {
  assert_annotation(fixture, "main",
                    "main:1 2/2 main:2 0/325 main:3 0/30 main:4 3/143 main:5 0/0 fill:7 5/325 "
                    "push:7 50/350");
  assert_annotation(fixture, "fill", "fill:6 0/0 fill:7 5/325 fill:8 0/0 push:7 20/320");
}

static void test_relatives(Fixture *fixture, G_GNUC_UNUSED gconstpointer choice) {
  Arena *arena = &fixture->graph.arena;
  Scope push = scope_named(fixture, "push"), fill = scope_named(fixture, "fill");
  assert_rows(fixture, scope_rows(arena, &fill), "fill:6 5/325");
  assert_rows(fixture, relatives_callers(arena, &push), "main:2 0/320 main:3 0/30");
  assert_rows(fixture, relatives_callees(arena, &fill), "push:6 0/320 grow:0 0/300");
}

static void test_hidden_system(Fixture *fixture, G_GNUC_UNUSED gconstpointer choice) {
  assert_rows(fixture, rows_by(fixture, BY_INLINE), "fill:6 325/325 work:9 140/140 main:1 35/500");
}

static void test_hidden_middle_frame(Fixture *fixture, G_GNUC_UNUSED gconstpointer choice) {
  assert_rows(fixture, rows_by(fixture, BY_INLINE),
              "grow:0 300/300 work:9 140/140 push:6 50/350 main:1 10/500");
}

static void test_hot_line_is_the_one_responsible(void) {
  AUTO_PROFILE Profile *profile = make_profile();
  HotLine hot;
  g_assert_true(hot_line_find(profile, 0, &hot));
  g_assert_cmpuint(hot.line, ==, 7);
  g_assert_cmpint(hot.cost, ==, 325);
  g_assert_cmpstr(profile_string(profile, hot.function).data, ==, "fill");
  g_assert_cmpstr(profile_string(profile, hot.helper).data, ==, "push");
}

static char *summarize(Profile *profile, const char *path) {
  char *summary = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&summary, &size);
  summary_print(profile, path, stream);
  fclose(stream);
  return summary;
}

static void test_summary(void) {
  AUTO_PROFILE Profile *profile = make_profile();
  profile_warn(profile, "cut short");
  g_autofree char *summary = summarize(profile, "my run.quern");
  g_assert_true(g_pattern_match_simple(
      "*500 instructions*grow*work*main*app.c:7 in fill, 65.0%*>*7*push(box); // \\x1b\n*"
      "Warning: cut short*libc.so.6 (*) has no debug data*install libc6-dbg*"
      "quern annotate 'my run.quern' fill\n*",
      summary));
}

static void test_summary_without_own_code(void) {
  AUTO_PROFILE Profile *profile = make_profile();
  profile->objects.items[APP].flags |= OBJECT_IS_SYSTEM;
  g_autofree char *summary = summarize(profile, "-\n.quern");
  g_assert_null(strstr(summary, "hottest"));
  g_assert_true(g_str_has_suffix(summary, "Next: quern view $'./-\\x0a.quern'\n"
                                          "  or: quern report $'./-\\x0a.quern'\n"));
}

// `request` is a route and its arguments, as "subject select=f1".
static char *ask(Session *session, const char *request) {
  g_auto(GStrv) words = g_strsplit_set(request, " =", 0);
  AUTO_VEC Arguments arguments = {0};
  for (char **word = words + 1; *word; word += 2)
    VEC_PUSH(&arguments, (Argument){word[0], word[1]});
  Answer answer = session_answer(session, words[0], &arguments);
  g_assert_cmpint(answer.status, ==, ANSWER_OK);
  return answer.json;
}

static void test_tree_outlives_the_selection(void) {
  AUTO_PROFILE Profile *profile = make_profile();
  Host host = {.title = STR("test")};
  Session *session = session_new(profile, &host);
  AUTO_FREE char *first = ask(session, "tree_rows root=selection select=i1");
  free(ask(session, "subject select=i3"));
  free(ask(session, "subject select=f2"));
  AUTO_FREE char *again = ask(session, "tree_rows root=selection select=i1");
  g_assert_cmpstr(again, ==, first);
  session_free(session);
}

static void test_profile_names_the_typed_command(void) {
  AUTO_PROFILE Profile *profile = make_profile();
  profile->parts.items[0] =
      (Part){.process_id = 11, .parent_process_id = 10, .command = text(profile, "cc1")};
  VEC_PUSH(&profile->parts, (Part){.process_id = 10, .command = text(profile, "make")});
  Host host = {.title = STR("test")};
  Session *session = session_new(profile, &host);
  AUTO_FREE char *answer = ask(session, "profile");
  g_assert_nonnull(strstr(answer, "\"command\": \"make\""));
  session_free(session);
}

int main(int argc, char **argv) {
  static const Choice everything = {0}, own_code = {.hides_system = true};
  const Choice without_fill = {.hidden = (char *[]){"fill", NULL}};
  g_unsetenv("COLUMNS");
  g_test_init(&argc, &argv, NULL);
  g_test_add("/inlined/breakdowns", Fixture, &everything, set_up, test_breakdowns, tear_down);
  g_test_add("/inlined/annotation", Fixture, &everything, set_up, test_annotation, tear_down);
  g_test_add("/inlined/relatives", Fixture, &everything, set_up, test_relatives, tear_down);
  g_test_add("/inlined/hidden-system", Fixture, &own_code, set_up, test_hidden_system, tear_down);
  g_test_add("/inlined/hidden-middle-frame", Fixture, &without_fill, set_up,
             test_hidden_middle_frame, tear_down);
  g_test_add_func("/api/tree-outlives-the-selection", test_tree_outlives_the_selection);
  g_test_add_func("/api/typed-command", test_profile_names_the_typed_command);
  g_test_add_func("/summary/hot-line", test_hot_line_is_the_one_responsible);
  g_test_add_func("/summary/text", test_summary);
  g_test_add_func("/summary/without-own-code", test_summary_without_own_code);
  return g_test_run();
}
