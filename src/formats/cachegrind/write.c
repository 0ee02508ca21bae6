#include "formats/cachegrind/write.h"

#include "analysis/values.h"
#include "formats/callgrind/export_names.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

typedef struct {
  StringId file, function;
  uint32_t line, row;
} Line;

typedef VEC(Line) Lines;

static int compare_lines(const void *first, const void *second) {
  const Line *a = first, *b = second;
  if (a->file != b->file)
    return a->file < b->file ? -1 : 1;
  if (a->function != b->function)
    return a->function < b->function ? -1 : 1;
  return (a->line > b->line) - (a->line < b->line);
}

static Lines sort_costs(const Profile *profile) {
  Lines lines = {0};
  for (uint32_t row = 0; row < profile->costs.count; row++) {
    const Location *location = &profile->locations.items[profile->costs.items[row].location];
    const Function *function = &profile->functions.items[location->function];
    StringId name = function->full_name ? function->full_name : function->name;
    VEC_PUSH(&lines, (Line){location->file, name, location->line, row});
  }
  VEC_SORT(&lines, compare_lines);
  return lines;
}

static void write_header(ExportNames *names) {
  const Profile *profile = names->profile;
  Part part = profile->parts.count ? profile->parts.items[0] : (Part){0};
  for (const char *rest = profile_string(profile, part.description).data; *rest;) {
    Str line = {rest, strcspn(rest, "\n")};
    rest += line.size + (rest[line.size] == '\n');
    fprintf(names->stream, "desc: %s\n", export_names_clean(names, line).data);
  }
  fprintf(names->stream, "cmd: %s\nevents:", export_name(names, part.command).data);
  for (size_t id = 0; id < profile->events.count; id++)
    fprintf(names->stream, " %s", names->event_names[id].data);
  fputc('\n', names->stream);
}

static void write_values(const int64_t *values, size_t width, FILE *stream) {
  for (size_t i = 0; i < width; i++)
    fprintf(stream, " %" PRId64, values[i]);
  fputc('\n', stream);
}

// This format has no ids, but its readers would take a name such as "(9)" for one.
static void write_name(ExportNames *names, const char *key, StringId id) {
  const char *name = export_name(names, id).data, *start = name + strspn(name, " \t");
  bool resembles_id = start[0] == '(' && isdigit((unsigned char)start[1]);
  fprintf(names->stream, "%s=%s%s\n", key, resembles_id ? "_" : "", name);
}

static void write_body(ExportNames *names) {
  const Profile *profile = names->profile;
  size_t width = profile->events.count;
  int64_t *sums = values_new(&names->arena, 1, width),
          *totals = values_new(&names->arena, 1, width);
  AUTO_VEC Lines lines = sort_costs(profile);
  VEC_EACH (line, &lines) {
    bool is_new_file = line == lines.items || line->file != line[-1].file;
    if (is_new_file)
      write_name(names, "fl", line->file);
    if (is_new_file || line->function != line[-1].function)
      write_name(names, "fn", line->function);
    values_add(sums, profile_cost_values(profile, line->row), width);
    if (line + 1 < lines.items + lines.count && compare_lines(line, line + 1) == 0)
      continue;
    fprintf(names->stream, "%" PRIu32, line->line);
    write_values(sums, width, names->stream);
    values_add(totals, sums, width);
    memset(sums, 0, width * sizeof *sums);
  }
  fputs("summary:", names->stream);
  write_values(totals, width, names->stream);
}

bool cachegrind_write(const Profile *profile, FILE *stream, Error *error) {
  if (!profile->events.count)
    return error_set(error, "a Cachegrind file needs an event, and the profile has none");
  ExportNames names;
  export_names_init(&names, profile, (CallgrindStyle){0}, stream);
  write_header(&names);
  write_body(&names);
  export_names_free(&names);
  return true;
}
