#include "formats/chrome/emit.h"

#include "base/decimal.h"
#include "base/json.h"

#include <glib.h>
#include <inttypes.h>

enum {
  NS_DECIMALS = 3,
  FIRST_SPARE_ID = 5000000, // Above any of Linux.
};

static void write_string(const Emitter *emitter, Str text) {
  json_string(&(Json){.stream = emitter->stream}, text);
}

static void open_event(Emitter *emitter, char phase, Str name, int64_t time_ns) {
  fprintf(emitter->stream,
          "%s\n{\"ph\":\"%c\",\"pid\":%" PRIu32 ",\"tid\":%" PRIu32 ",\"ts\":%s,\"name\":",
          emitter->has_events ? "," : "", phase, emitter->pid, emitter->tid,
          decimal_plain(time_ns, NS_DECIMALS).text);
  write_string(emitter, name);
  emitter->has_events = true;
}

static void write_name(Emitter *emitter, Str kind, Str name) {
  if (!name.size)
    return;
  open_event(emitter, 'M', kind, 0);
  fputs(",\"args\":{\"name\":", emitter->stream);
  write_string(emitter, name);
  fputs("}}", emitter->stream);
}

// speedscope takes an E and a B that are alike and at one time for a span of no length. Empty
// arguments tell them apart.
static void write_endings(Emitter *emitter, Str beginning) {
  VEC_EACH (name, &emitter->ending) {
    open_event(emitter, 'E', *name, emitter->ending_ns);
    fputs(str_equal(*name, beginning) ? ",\"args\":{}}" : "}", emitter->stream);
  }
  emitter->ending.count = 0;
}

static void enter_part(Emitter *emitter, PartId part) {
  write_endings(emitter, STR(""));
  emitter->pid = emitter->profile->parts.items[part].process_id ?: emitter->highest_pid + part + 1;
  emitter->tid = 0;
}

static uint32_t tid_of(const Thread *thread) {
  return thread->system_id ?: MAX(thread->number, 1);
}

static Str name_part(Arena *arena, const Profile *profile, const Part *part) {
  Str command = profile_string(profile, part->command);
  return part->rank ? str_format(arena, "rank %u: %s", part->rank - 1, command.data) : command;
}

void emit_start(Emitter *emitter, Str remark) {
  const Profile *profile = emitter->profile;
  fputs("{\"displayTimeUnit\":\"ns\",\"otherData\":{\"event\":", emitter->stream);
  write_string(emitter, profile_string(profile, profile->events.items->name));
  if (remark.size) {
    fputs(",\"note\":", emitter->stream);
    write_string(emitter, remark);
  }
  fputs("},\"traceEvents\":[", emitter->stream);
  VEC_EACH (part, &profile->parts)
    emitter->highest_pid = MAX(emitter->highest_pid, part->process_id);
  AUTO_ARENA Arena arena = {0};
  for (PartId part = 0; part < profile->parts.count; part++) {
    enter_part(emitter, part);
    write_name(emitter, STR("process_name"),
               name_part(&arena, profile, &profile->parts.items[part]));
  }
}

void emit_finish(Emitter *emitter) {
  write_endings(emitter, STR(""));
  fputs("\n]}\n", emitter->stream);
  VEC_FREE(&emitter->open);
  VEC_FREE(&emitter->ending);
  map_free(&emitter->taken_tids);
}

void emit_thread(Emitter *emitter, ThreadId id) {
  const Thread *thread = &emitter->profile->threads.items[id];
  enter_part(emitter, thread->part);
  emitter->tid = tid_of(thread);
  // Dumps, labels and an exec give one of the system's threads several rows.
  for (uint32_t spare = FIRST_SPARE_ID + id;
       map_get(&emitter->taken_tids, (MapKey){emitter->pid, emitter->tid}) != MAP_ABSENT;)
    emitter->tid = spare++;
  *map_slot(&emitter->taken_tids, (MapKey){emitter->pid, emitter->tid}) = id;
  write_name(emitter, STR("thread_name"), profile_string(emitter->profile, thread->name));
}

void emit_begin(Emitter *emitter, Str name, int64_t time_ns) {
  write_endings(emitter, time_ns == emitter->ending_ns ? name : STR(""));
  open_event(emitter, 'B', name, time_ns);
  fputc('}', emitter->stream);
  VEC_PUSH(&emitter->open, name);
}

void emit_end(Emitter *emitter, int64_t time_ns) {
  if (time_ns != emitter->ending_ns)
    write_endings(emitter, STR(""));
  emitter->ending_ns = time_ns;
  VEC_PUSH(&emitter->ending, emitter->open.items[--emitter->open.count]);
}

void emit_state(Emitter *emitter, const Span *span) {
  const char *name = span->kind == SPAN_RUNNING    ? "running"
                     : span->kind == SPAN_RUNNABLE ? "runnable"
                     : span->kind == SPAN_WAITING  ? "waiting"
                                                   : NULL;
  if (!name)
    return;
  const Thread *thread = &emitter->profile->threads.items[span->thread];
  enter_part(emitter, thread->part);
  emitter->tid = tid_of(thread);
  for (int is_end = 0; is_end <= 1; is_end++) {
    open_event(emitter, is_end ? 'e' : 'b', str_from(name),
               span->start_ns + (is_end ? span->duration_ns : 0));
    fprintf(emitter->stream, ",\"cat\":\"state\",\"id\":%" PRIu32 "}", emitter->tid);
  }
}

void emit_counter(Emitter *emitter, const TrackPoint *point) {
  const Profile *profile = emitter->profile;
  const Track *track = &profile->tracks.items[point->track];
  char value[G_ASCII_DTOSTR_BUF_SIZE];
  enter_part(emitter, track->part);
  open_event(emitter, 'C', profile_string(profile, track->name), point->time_ns);
  fputs(",\"args\":{", emitter->stream);
  write_string(emitter, track->series ? profile_string(profile, track->series) : STR("value"));
  fprintf(emitter->stream, ":%s}}", g_ascii_dtostr(value, sizeof value, point->value));
}
