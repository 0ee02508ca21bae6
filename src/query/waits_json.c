#include "query/waits_json.h"

#include "analysis/thread_times.h"
#include "base/time_units.h"
#include "query/lock_rows.h"
#include "query/track_rows.h"

typedef struct {
  Json *json;
  const View *view;
  Arena *arena;
} Writer;

static void write_string(const Writer *writer, const char *key, StringId id) {
  json_string(json_key(writer->json, key), profile_string(&writer->view->profile, id));
}

static void write_site(const Writer *writer, const WaitGroup *group) {
  Json *json = writer->json;
  json_string(json_key(json, "state"), str_from(wait_cause_key(group->site.cause)));
  write_string(writer, "function", group->site.place.function);
  write_string(writer, "file", group->site.place.file);
  json_integer(json_key(json, "line"), group->site.place.line);
  write_string(writer, "callee", group->site.callee);
  json_integer(json_key(json, "threads"), (int64_t)group->thread_count);
}

static void write_sites(const Writer *writer, const char *key, WaitGroups groups, size_t top) {
  Json *json = writer->json;
  json_begin_array(json_key(json, key));
  for (size_t i = 0; i < groups.count && i < top; i++) {
    json_begin_object(json);
    json_integer(json_key(json, "wait_ns"), groups.items[i].wait_ns);
    write_site(writer, &groups.items[i]);
    json_end_object(json);
  }
  json_end_array(json);
}

static void write_wakeups(const Writer *writer, WaitGroups groups, int64_t elapsed_ns, size_t top) {
  Json *json = writer->json;
  json_begin_array(json_key(json, "wakeups"));
  for (size_t i = 0; i < groups.count && i < top; i++) {
    int64_t count = groups.items[i].wait_ns;
    json_begin_object(json);
    json_integer(json_key(json, "count"), count);
    track_write_level(json_key(json, "per_second"), (double)count * NS_PER_S / (double)elapsed_ns);
    write_site(writer, &groups.items[i]);
    json_end_object(json);
  }
  json_end_array(json);
}

static void write_functions(const Writer *writer, const char *key, const LockSide *side) {
  NameList names = lock_rows_functions(writer->arena, writer->view, side->stacks);
  json_begin_array(json_key(writer->json, key));
  for (size_t i = 0; i < names.count; i++)
    json_string(writer->json, profile_string(&writer->view->profile, names.items[i]));
  json_end_array(writer->json);
}

static void write_lock(const Writer *writer, const LockRow *row) {
  Json *json = writer->json;
  const Part *part = &writer->view->profile.parts.items[row->lock->part];
  json_begin_object(json);
  json_string(json_key(json, "name"), row->name);
  json_integer(json_key(json, "wait_ns"), row->waiters.wait_ns);
  write_functions(writer, "waiters", &row->waiters);
  write_functions(writer, "holders", &row->holders);
  json_string(json_key(json, "kind"), str_from(lock_kind_name(row->lock->kind)));
  json_integer(json_key(json, "process"), part->process_id);
  json_integer(json_key(json, "threads"), (int64_t)row->waiters.thread_count);
  write_sites(writer, "waiter_sites", row->waiters.sites, SIZE_MAX);
  write_sites(writer, "holder_sites", row->holders.sites, SIZE_MAX);
  json_end_object(json);
}

void waits_json_write(Json *json, const Graph *graph, size_t top, const Paging *lock_paging) {
  if (!graph->times.exist)
    return;
  AUTO_ARENA Arena arena = {0};
  Writer writer = {json, graph->view, &arena};
  const Profile *profile = profile_with_waits(graph->view);
  ThreadTimes times = thread_times_new(&arena, profile);
  if (times.elapsed_ns)
    json_integer(json_key(json, "elapsed_ns"), times.elapsed_ns);
  json_begin_object(json_key(json, "off_cpu"));
  for (WaitCause cause = 0; cause < WAIT_CAUSE_COUNT; cause++)
    json_integer(json_key(json, wait_cause_key(cause)), times.all.cause_ns[cause]);
  json_end_object(json);
  write_sites(&writer, "waits", thread_times_waits(&arena, profile), top);
  if (times.elapsed_ns && event_named(profile, STR(WAKEUPS_EVENT)) != NO_EVENT)
    write_wakeups(&writer, thread_times_wakeups(&arena, profile), times.elapsed_ns, top);

  size_t left_out;
  LockRows locks = lock_rows_page(&arena, graph, lock_paging, &left_out);
  json_begin_array(json_key(json, "locks"));
  for (size_t i = 0; i < locks.count; i++)
    write_lock(&writer, &locks.items[i]);
  json_end_array(json);
}
