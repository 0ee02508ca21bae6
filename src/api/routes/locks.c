// The locks that the chosen threads waited for, and for one of them, who waited and who held it.
#include "api/reply.h"
#include "api/routes/routes.h"
#include "query/lock_rows.h"

enum { USUAL_COUNT = 100, MOST_THREADS = 32, MOST_FRAMES = 12 };

static void write_side(Query *query, const char *key, const Profile *profile, WaitGroups sites,
                       int64_t whole_ns) {
  Json *json = query->json;
  json_begin_array(json_key(json, key));
  for (size_t i = 0; i < sites.count && i < USUAL_COUNT; i++) {
    const WaitGroup *group = &sites.items[i];
    json_begin_object(json);
    reply_time(query, "wait", group->wait_ns, whole_ns);
    reply_site(query, profile, &group->site, group->stack);
    reply_stack(query, query->whole_profile, group->stack, group->location, MOST_FRAMES);
    json_integer(json_key(json, "thread_count"), (int64_t)group->thread_count);
    json_begin_array(json_key(json, "threads"));
    for (size_t at = 0; at < group->thread_count && at < MOST_THREADS; at++)
      json_integer(json, group->threads[at].thread);
    json_end_array(json);
    json_end_object(json);
  }
  json_end_array(json);
}

static void write_lock(const Query *query, const LockRow *row, int64_t all_ns) {
  Json *json = query->json;
  json_integer(json_key(json, "id"), row->id);
  json_string(json_key(json, "name"), row->name);
  json_string(json_key(json, "kind"), str_from(lock_kind_name(row->lock->kind)));
  json_integer(json_key(json, "part"), row->lock->part + 1);
  json_integer(json_key(json, "thread_count"), (int64_t)row->waiters.thread_count);
  reply_time(query, "wait", row->waiters.wait_ns, all_ns);
}

static void write_chosen(Query *query, const Profile *profile, const LockRow *row, int64_t all_ns) {
  int64_t wait_ns = row->waiters.wait_ns;
  json_begin_object(json_key(query->json, "chosen"));
  write_lock(query, row, all_ns);
  write_side(query, "waiters", profile, row->waiters.sites, wait_ns);
  write_side(query, "holders", profile, row->holders.sites, wait_ns);
  if (row->holders.wait_ns && row->holders.wait_ns < wait_ns)
    reply_time(query, "holder_unknown", wait_ns - row->holders.wait_ns, wait_ns);
  json_end_object(query->json);
}

bool route_locks(Query *query) {
  size_t count = USUAL_COUNT, id = SIZE_MAX;
  if (!arguments_count(query->arguments, "count", &count, query->error) ||
      !arguments_count(query->arguments, "lock", &id, query->error))
    return false;
  LockRows rows = lock_rows(query->arena, query->graph->view);
  const LockRow *chosen = rows.items;
  int64_t all_ns = 0;
  for (size_t i = 0; i < rows.count; i++) {
    all_ns += rows.items[i].waiters.wait_ns;
    chosen = rows.items[i].id == id ? &rows.items[i] : chosen;
  }
  Json *json = query->json;
  json_integer(json_key(json, "total"), (int64_t)rows.count);
  json_begin_array(json_key(json, "locks"));
  for (size_t i = 0; i < rows.count && i < count; i++) {
    json_begin_object(json);
    write_lock(query, &rows.items[i], all_ns);
    json_end_object(json);
  }
  json_end_array(json);
  if (rows.count)
    write_chosen(query, rows.profile, chosen, all_ns);
  return true;
}
