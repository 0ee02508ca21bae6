#include "support/profile_compare.h"
#include "support/profile_files.h"
#include "support/profile_samples.h"

static void assert_graph_of(Str file, const char *expected, size_t warning_count) {
  AUTO_PROFILE Profile *profile = profile_files_read(file);
  g_autofree char *graph = profile_describe_graph(profile);
  g_assert_cmpstr(graph, ==, expected);
  g_assert_cmpuint(profile->warnings.count, ==, warning_count);
}

static void assert_graph(const char *file, const char *expected) {
  assert_graph_of(str_from(file), expected, 0);
}

static void assert_tables_have(const char *file, const char *expected) {
  AUTO_PROFILE Profile *profile = profile_files_read(str_from(file));
  g_autofree char *tables = profile_describe_tables(profile);
  profile_files_assert_contains(tables, expected);
}

static void assert_refused(const char *file, const char *cause) {
  profile_files_assert_refused(str_from(file), cause);
}

static const char SAMPLE[] = "# callgrind format\nversion: 1\ncreator: callgrind-3.19.0\n"
                             "positions: instr line\nevents: Ir Dr\n"
                             "ob=(1) app\nfl=(1) a.c\nfn=(1) main\n0x10 5 3 1\n"
                             "cob=(2) libc\ncfi=(2) é.c\ncfn=(2) puts\ncalls=2 0x90 40\n+4 * 20\n"
                             "fi=(3) a.h\n+1 -3 4\ncfn=(3) helper\ncalls=1 +9 +1\n* * 6 6\n"
                             "fe=(1)\n-5 +3 1\ntotals: 8 1\n";
static const char SAMPLE_GRAPH[] =
    "call T0 app|a.c|main a.c:5@14 > libc|{c3}{a9}.c|puts = 2 0 20 0\n"
    "call T0 app|a.c|main a.h:2@15 > app|a.h|helper = 1 0 6 6\n"
    "cost T0 app|a.c|main a.c:5@10 = 4 1\n"
    "cost T0 app|a.c|main a.h:2@15 = 4 0\n";

static void test_compression_and_defaults(void) {
  assert_graph(SAMPLE, SAMPLE_GRAPH);
  assert_tables_have(SAMPLE, "function main|main|1|a.c:5@10\nfunction puts|puts|2|{c3}{a9}.c:40@0");
}

static void test_files_as_people_save_them(void) {
  const char *changes[][2] = {{"\n", "\r\n"},
                              {"\n", "\n\n"},
                              {"\n", " \t\n"},
                              {"\n", "\n  "},
                              {"\n", "\n# note\n"},
                              {"8 1\n", "8 1"},
                              {"# callgrind", "\xef\xbb\xbf# callgrind"}};
  for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
    g_autoptr(GString) file = g_string_new(SAMPLE);
    g_assert_cmpuint(g_string_replace(file, changes[i][0], changes[i][1], 0), >, 0);
    assert_graph(file->str, SAMPLE_GRAPH);
  }
  size_t size;
  g_autofree char *wide = g_convert(SAMPLE, -1, "UTF-16", "UTF-8", NULL, &size, NULL);
  assert_graph_of((Str){wide, size}, SAMPLE_GRAPH, 0);
}

static void test_names(void) {
  assert_graph("events: A\nfl=(1) x.c\nfl=(2) y.c\nfn=(1) (below main)\nfn=(99999999999) (7) f\n"
               "fl=(1)\nfn=(1)\n1 1\nfl=(2)\nfn=(1)\n1 2\nfn=(99999999999)\n1 3\nfn=(1) g\n1 4\n",
               "cost T0 |x.c|(below main) x.c:1 = 1\ncost T0 |y.c|(7) f y.c:1 = 3\n"
               "cost T0 |y.c|(below main) y.c:1 = 2\ncost T0 |y.c|g y.c:1 = 4\n");
  assert_graph("events: A\n1 5\nob=???\nfl=???\nfn=???\n0 . \n1 -7\n",
               "cost T0 || :0 = 0\ncost T0 || :1 = -2\n");
  assert_graph("events: A\nfn=(1, 2) pair\n1 5\n", "cost T0 ||(1, 2) pair :1 = 5\n");
  assert_tables_have("events: A\nfn=Index::add(int) const\n0 1\n",
                     "function Index::add|Index::add(int) const|");
}

static void test_callee_without_its_file(void) {
  const char *file = "events: Time\nfl=lib.php\nfn=work\n3 10\n"
                     "fl=index.php\nfn={main}\n0 1\ncfn=work\ncalls=1 0 0\n7 10\n";
  assert_graph(file, "call T0 |index.php|{main} index.php:7 > |lib.php|work = 1 0 10\n"
                     "cost T0 |index.php|{main} index.php:0 = 1\n"
                     "cost T0 |lib.php|work lib.php:3 = 10\n");
  AUTO_PROFILE Profile *profile = profile_files_read(str_from(file));
  g_assert_cmpuint(profile->functions.count, ==, 3);
}

// As lsprofcalltree and hotshot2calltree write it.
static void test_files_named_out_of_turn(void) {
  const char *graph = "call T0 |a.py|f a.py:1 > |b.py|g = 2 0 7\n"
                      "cost T0 |a.py|f a.py:1 = 3\n"
                      "cost T0 |b.py|g b.py:4 = 7\n";
  assert_graph("events: Ticks\nfi=a.py\nfn=f\n1 3\ncfi=b.py\ncfn=g\ncalls=2 4\n1 7\n\n"
               "fi=b.py\nfn=g\n4 7\n",
               graph);
  assert_graph("events: Tick\nfn=f\nfl=a.py\n1 3\nfn=g\nfl=b.py\n4 7\n"
               "fn=f\nfl=a.py\ncfn=g\ncfl=b.py\ncalls=2\n1 7\n",
               graph);
}

static void test_fractions(void) {
  AUTO_PROFILE Profile *profile = profile_files_read(
      STR("event: Sum = A + B\nevents: A B\nsummary: 103.75 15\n1 3 4\n1 0.5 5\n1 1e2 6\n1 .25\n"));
  const int64_t values[] = {10375, 15, 11875};
  const uint32_t decimals[] = {2, 0, 2};
  g_assert_cmpmem(profile->cost_values.items, profile->cost_values.count * sizeof *values, values,
                  sizeof values);
  for (size_t i = 0; i < G_N_ELEMENTS(decimals); i++)
    g_assert_cmpuint(profile->events.items[i].decimals, ==, decimals[i]);
  g_assert_cmpuint(profile->warnings.count, ==, 0);
  assert_graph_of(STR("events: A\n1 0.12345678\n"), "cost T0 || :1 = 123457\n", 1);
  assert_refused("events: A\n1 9223372036854775807\n2 0.5\n", "line 3: with its decimals");
}

static void test_negative_costs(void) {
  assert_graph("events: A\nfn=f\n1 -5\n1 2\n", "cost T0 ||f :1 = -3\n");
  assert_graph_of(STR("events: A\nfn=f\n1 2\n1 18446744073709551611\n"), "cost T0 ||f :1 = -3\n",
                  1);
}

static void test_calls_without_counts(void) {
  const char *file = "events: ms\nfn=f\n1 2\ncfn=g\ncalls=0 9\n1 50\n";
  assert_graph(file, "call T0 ||f :1 > ||g = 0 0 50\ncost T0 ||f :1 = 2\n");
  assert_tables_have(file, "profile ||0|0\n");
}

static void test_jumps(void) {
  assert_graph("events: A\nfl=a.c\nfn=f\n10 1\njcnd=3/8 +5\n* \njcnd=4 1 +5\n* \n"
               "jfi=a.h\njump=2 2\n+1 \njump=6 -1\n",
               "cost T0 |a.c|f a.c:10 = 1\n"
               "jump T0 |a.c|f a.c:10 > |a.c|f a.c:15 = 4 12\n"
               "jump T0 |a.c|f a.c:11 > |a.c|f a.c:10 = 6 0\n"
               "jump T0 |a.c|f a.c:11 > |a.c|f a.h:2 = 2 0\n");
}

static void test_parts_and_threads(void) {
  const char *file = "pid: 7\ncmd:  ./a x\npart: 1\nthread: 1\ndesc: Trigger: dump\n"
                     "events: A\nfn=(1) f\n1 1\ntotals: 1\n"
                     "part: 1\nthread: 2\nevents: A\nfn=(1)\n1 2\n"
                     "part: 2\nthread: 1\nevents: B A\nfn=(1)\n1 30 4\n"
                     "part: 1\nthread: 1\nevents: B\nfn=(1)\n1 50\n";
  assert_graph(file, "cost T0 ||f :1 = 1 50\ncost T1 ||f :1 = 2 0\ncost T2 ||f :1 = 4 30\n");
  assert_tables_have(file, "part 7|0|1|./a x|Trigger: dump|0\npart 7|0|2|./a x||0\n"
                           "thread 0|1|\nthread 0|2|\nthread 1|1|\n");
  AUTO_PROFILE Profile *profile = profile_files_read(str_from(file));
  g_assert_cmpuint(profile->costs.count, ==, 3);
}

static void test_derived_events(void) {
  const char *file = "event: Twice = 2 * Sum\nevent: Ir : Instructions\nevents: Ir Dr\n"
                     "event: Sum = Ir+10 Dr : Both\nfn=f\n1 3 2\ncfn=g\ncalls=1 1\n1 5\n";
  assert_graph(file, "call T0 ||f :1 > ||g = 1 0 5 0 5 10\ncost T0 ||f :1 = 3 2 23 46\n");
  assert_tables_have(file, "event Ir||Instructions|0|\nevent Dr|||0|\n"
                           "event Sum||Both|0|Ir+10 Dr\nevent Twice|||0|2 * Sum\n");
  assert_tables_have("event: X = Y\nevent: Y = X\nevents: A\n", "warning the event X is left out");
  assert_refused("event: X = 4611686018427387904 A\nevents: A\n1 2\n", "X overflows");
}

static void test_stated_totals(void) {
  assert_graph("events: A B\nsummary: 3\n1 3 4\n", "cost T0 || :1 = 3 4\n");
  assert_tables_have("events: A B\nsummary: 3 9\n1 3 4\n", "gives 9 B, but its costs add up to 4");
  assert_tables_have("events: A\n1 3\ntotals: 5\n", "totals: line gives 5 A");
  assert_graph("events: A\n1 3\n\ntotal: 3\n", "cost T0 || :1 = 3\n");
}

static void test_command_of_several_lines(void) {
  const char *file = "cmd: sh -c a\nx=1\n\n12 b: c\nevents: A\n1 3\n";
  assert_graph(file, "cost T0 || :1 = 3\n");
  assert_tables_have(file, "sh -c a x=1 12 b: c");
  assert_graph("cmd: a\npositions: instr\nevents: A\n16 3\n", "cost T0 || :0@10 = 3\n");
}

static void test_every_cut_gives_a_warning(void) {
  size_t first = (size_t)(strstr(SAMPLE, "3.19.0") - SAMPLE);
  size_t last = (size_t)(strstr(SAMPLE, "totals:") - SAMPLE) + strlen("totals");
  for (size_t size = first; size <= last; size++) {
    AUTO_PROFILE Profile *profile = profile_files_read((Str){SAMPLE, size});
    g_assert_cmpuint(profile->warnings.count, ==, 1);
    profile_files_assert_contains(profile_string(profile, profile->warnings.items[0]).data,
                                  "cut short at line");
    g_assert_cmpuint(profile->parts.items[0].flags, ==, PART_IS_CUT_SHORT);
  }
  assert_graph_of(STR("events: A\nfn=f\n1 2\ncfn=g\ncalls=1 1\n"), "cost T0 ||f :1 = 2\n", 1);
  assert_graph_of(STR("events: A\nfn=f\n1 2\n3"), "cost T0 ||f :1 = 2\n", 1);
  assert_graph_of(STR("events: Time Mem"), "", 1);
  assert_refused("# callgrind format\ncreat", "line 2: the file is cut short before any events:");
  assert_graph_of(STR("events: A\nfn=f\n1 2\nfn=half a na"), "cost T0 ||f :1 = 2\n", 1);
  assert_graph_of(STR("desc: I1 cache:\ncmd: a\nevents: A\nfn=f\n1 2\n"), "cost T0 ||f :1 = 2\n",
                  1);
}

static void test_damage(void) {
  assert_refused("events: A\nfn=f\n1 2x\n", "line 3: expected a cost, but found '2x'");
  assert_refused("events: A\nfn=f\n1 2 3\n", "line 3: there are more costs than the 1");
  assert_refused("events: A\n\nfn=(4)\n",
                 "line 3: expected a name, or an id that is already defined, but found '(4)'");
  assert_refused("events: A\n1 1\n\x1b[2J\n",
                 "line 3: expected costs, a name, a call or a jump, but found '?[2J'");
  assert_refused("events: A\nfn=f\ncalls=1 1\n1 1\n", "line 3: there is no cfn=");
  assert_refused("events: A\ncfn=f\ncalls=-1 1\n1 1\n", "line 3: expected a count");
  assert_refused("events: A\ncfn=f\ncalls=1 1\nfn=g\n", "line 4: the calls= line before");
  assert_refused("fl=a.c\nfn=f\n1 1\n", "line 3: there is no events: line");
  assert_refused("events: A A\n", "line 1: expected each event once");
  assert_refused("version: 2\nevents: A\n", "line 1: version 2");
  assert_refused("positions: column\nevents: A\n", "line 1: expected positions");
  profile_files_assert_refused(STR("events: A\n1 1\0\0\n2 2\n"), "line 2: the line holds a NUL");
}

static void test_limits(void) {
  assert_graph("events: A\n1 9223372036854775807\n", "cost T0 || :1 = 9223372036854775807\n");
  assert_refused("events: A\n1 9223372036854775808",
                 "line 2: the number 9223372036854775808 overflows");
  assert_refused("events: A\n1 18446744073709551617\n", "overflows 64 bits");
  assert_refused("events: A\n1 9223372036854775807\n1 1\n", "line 3: the total cost overflows");
  assert_refused("events: A\n1 9223372036854775807\n2 1\n", "the total cost in A overflows");
  g_autoptr(GString) events = g_string_new("events:");
  for (int i = 0; i < 1024; i++)
    g_string_append_printf(events, " e%d", i);
  g_autofree char *most = g_strconcat(events->str, "\n", NULL);
  assert_graph(most, "");
  assert_refused(g_string_append(events, " more")->str,
                 "line 1: there are more events than the limit");
}

static void damage(GString *file, GRand *random) {
  static const char BYTES[] = "0123456789\n\n\t +-*()=:#/x\\";
  int at = g_rand_int_range(random, 0, (int)file->len);
  int from = g_rand_int_range(random, 0, (int)file->len);
  int size = g_rand_int_range(random, 0, 200);
  switch (g_rand_int_range(random, 0, 4)) {
  case 0:
    g_string_erase(file, at, MIN(size, (int)file->len - at - 1));
    break;
  case 1:
    g_string_insert_len(file, at, file->str + from, MIN(size, (int)file->len - from));
    break;
  default:
    file->str[at] = BYTES[g_rand_int_range(random, 0, sizeof BYTES)];
  }
}

// Whatever is accepted must be fit to write again.
static void test_seeded_damage(void) {
  int refusals = 0;
  for (uint32_t seed = 0; seed < 4000; seed++) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    AUTO_PROFILE Profile *source = profile_samples_random(seed, 8);
    g_autoptr(GString) file =
        seed % 4 ? profile_files_write(source, "callgrind") : g_string_new(SAMPLE);
    if (seed % 3 == 0)
      g_string_append(file, SAMPLE);
    damage(file, random);
    Error error;
    AUTO_PROFILE Profile *read = profile_files_try(profile_files_str(file), &error);
    refusals += !read;
    if (!read) {
      profile_files_assert_contains(error.message, "/input: ");
      continue;
    }
    g_autoptr(GString) again = profile_files_write(read, "callgrind");
    AUTO_PROFILE Profile *read_again = profile_files_read(profile_files_str(again));
    g_assert_cmpuint(read_again->functions.count, ==, read->functions.count);
  }
  g_assert_cmpint(refusals, >, 500);
  g_assert_cmpint(refusals, <, 3500);
}

static int64_t total_of(const Profile *profile, const char *event_name) {
  int64_t total = 0;
  size_t event = 0;
  while (strcmp(profile_string(profile, profile->events.items[event].name).data, event_name) != 0)
    g_assert_cmpuint(++event, <, profile->events.count);
  for (size_t row = 0; row < profile->costs.count; row++)
    total += profile_cost_values(profile, row)[event];
  return total;
}

static void test_public_files(void) {
  const char *folder = g_getenv("QUERN_PUBLIC_FILES");
  g_autofree char *list_path = g_build_filename(folder ? folder : "", "TOTALS.tsv", NULL);
  g_autofree char *list = NULL;
  if (!g_file_get_contents(list_path, &list, NULL, NULL)) {
    g_test_skip("QUERN_PUBLIC_FILES has no TOTALS.tsv");
    return;
  }
  int checked = 0;
  g_auto(GStrv) lines = g_strsplit(list, "\n", 0);
  for (char **line = lines; *line; line++) {
    if (!g_str_has_prefix(*line, "callgrind/") && !g_str_has_prefix(*line, "cachegrind/"))
      continue;
    g_auto(GStrv) fields = g_strsplit(*line, "\t", 0);
    g_autofree char *path = g_build_filename(folder, fields[0], NULL);
    Error error;
    AUTO_PROFILE Profile *profile = formats_read(path, &error);
    if (!profile)
      g_error("%s", error.message);
    g_assert_cmpint(total_of(profile, fields[1]), ==, g_ascii_strtoll(fields[2], NULL, 10));
    VEC_EACH (part, &profile->parts)
      g_assert_cmpuint(part->flags, ==, 0);
    checked++;
  }
  g_assert_cmpint(checked, >, 0);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  g_test_add_func("/callgrind/compression-and-defaults", test_compression_and_defaults);
  g_test_add_func("/callgrind/files-as-people-save-them", test_files_as_people_save_them);
  g_test_add_func("/callgrind/names", test_names);
  g_test_add_func("/callgrind/callee-without-its-file", test_callee_without_its_file);
  g_test_add_func("/callgrind/calls-without-counts", test_calls_without_counts);
  g_test_add_func("/callgrind/files-named-out-of-turn", test_files_named_out_of_turn);
  g_test_add_func("/callgrind/fractions", test_fractions);
  g_test_add_func("/callgrind/negative-costs", test_negative_costs);
  g_test_add_func("/callgrind/jumps", test_jumps);
  g_test_add_func("/callgrind/parts-and-threads", test_parts_and_threads);
  g_test_add_func("/callgrind/derived-events", test_derived_events);
  g_test_add_func("/callgrind/stated-totals", test_stated_totals);
  g_test_add_func("/callgrind/command-of-several-lines", test_command_of_several_lines);
  g_test_add_func("/callgrind/every-cut-gives-a-warning", test_every_cut_gives_a_warning);
  g_test_add_func("/callgrind/damage", test_damage);
  g_test_add_func("/callgrind/limits", test_limits);
  g_test_add_func("/callgrind/seeded-damage", test_seeded_damage);
  g_test_add_func("/callgrind/public-files", test_public_files);
  return g_test_run();
}
