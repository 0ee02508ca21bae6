#include "query/choice.h"

#include "analysis/own_code.h"
#include "analysis/view_time.h"
#include "base/amount.h"
#include "query/names.h"
#include "query/pattern.h"
#include "query/screen_rows.h"

#include <string.h>

// Whether the list is empty, or has the number or a pattern for one of the names.
static bool is_chosen(char **list, uint32_t number, Str name, Str other_name) {
  for (char **item = list; item && *item; item++) {
    Str pattern = str_from(*item);
    if (!strcmp(*item, decimal_plain(number, 0).text) ||
        (name.size && (pattern_matches(pattern, name) || pattern_matches(pattern, other_name))))
      return true;
  }
  return !list;
}

static bool choose_threads(const Choice *choice, View *view, Error *error) {
  const Profile *profile = &view->profile;
  bool *kept = arena_new(&view->arena, profile->threads.count, sizeof *kept);
  bool any = false;
  for (ThreadId id = 0; id < profile->threads.count; id++) {
    const Thread *thread = &profile->threads.items[id];
    const Part *part = &profile->parts.items[thread->part];
    Str command = profile_string(profile, part->command);
    Str name = profile_string(profile, thread->name);
    Str host = profile_string(profile, part->host);
    kept[id] =
        is_chosen(choice->processes, part->process_id, command, name_of_program(command)) &&
        is_chosen(choice->threads, thread->number, name, name) &&
        is_chosen(choice->parts, thread->part + 1, STR(""), STR("")) &&
        (!choice->ranks || (part->rank && is_chosen(choice->ranks, part->rank - 1, host, host)));
    any |= kept[id];
  }
  if (!any)
    return error_set(error,
                     "no thread fits the choice of --process, --thread, --part and --rank; "
                     "'quern report --by %s' lists them",
                     choice->ranks ? "rank" : "thread");
  view_keep_threads(view, kept);
  return true;
}

// "std" and "std::" cover std::sort, "/usr" covers what lies below it, and "libc" covers
// libc.so.6 but not libcrypto.so.3.
static bool covers(Str pattern, Str text, const char *separators) {
  if (!text.size || !pattern.size)
    return false;
  if (str_starts_with(text, pattern) &&
      (text.size == pattern.size || strchr(separators, text.data[pattern.size]) ||
       strchr(":/", pattern.data[pattern.size - 1])))
    return true;
  return pattern_has_wildcards(pattern) && pattern_matches(pattern, text);
}

static bool covers_name(const Profile *profile, Str pattern, StringId name, StringId full_name) {
  return covers(pattern, profile_string(profile, name), ":<") ||
         covers(pattern, profile_string(profile, full_name), "(");
}

static bool covers_path(const Profile *profile, Str pattern, StringId id, const char *separators) {
  Str path = profile_string(profile, id);
  return covers(pattern, path, "/") || covers(pattern, name_of_path(path), separators);
}

static bool hide_pattern(const Profile *profile, Str pattern, bool *functions, bool *inlines) {
  bool any = false;
  for (FunctionId id = 1; id < profile->functions.count; id++) {
    const Function *function = &profile->functions.items[id];
    const Object *object = &profile->objects.items[function->object];
    // A program often shares its name with one of its functions, and cannot itself be hidden.
    bool is_library = !(object->flags & OBJECT_IS_PROGRAM);
    if (covers_name(profile, pattern, function->name, function->full_name) ||
        covers_path(profile, pattern, function->file, "") ||
        (is_library && covers_path(profile, pattern, object->path, ".-")))
      any = functions[id] = true;
  }
  for (InlineId id = 1; id < profile->inlines.count; id++) {
    const Inline *call = &profile->inlines.items[id];
    if (covers_name(profile, pattern, call->name, call->full_name) ||
        covers_path(profile, pattern, call->file, ""))
      any = inlines[id] = true;
  }
  return any;
}

static void hide_system(const Profile *profile, bool *functions, bool *inlines) {
  AUTO_ARENA Arena scratch = {0};
  OwnCode own = own_code_find(&scratch, profile);
  const bool *hosts = own_code_find_hosts(&scratch, profile, &own);
  for (FunctionId id = 1; id < profile->functions.count; id++)
    functions[id] |= !own.functions[id] && !hosts[id];
  for (InlineId id = 1; id < profile->inlines.count; id++)
    inlines[id] |= !own.files[profile->inlines.items[id].file];
}

static void choose_hidden(const Choice *choice, View *view) {
  const Profile *profile = &view->profile;
  AUTO_ARENA Arena scratch = {0};
  bool *functions = arena_new(&scratch, profile->functions.count, sizeof *functions);
  bool *inlines = arena_new(&scratch, profile->inlines.count, sizeof *inlines);
  for (char **pattern = choice->hidden; pattern && *pattern; pattern++)
    if (!hide_pattern(profile, str_from(*pattern), functions, inlines))
      view_warn(view, "--hide '%s' matches no function, source file or library", *pattern);
  if (choice->hides_system)
    hide_system(profile, functions, inlines);
  if (!profile->calls.count)
    view_warn(view, "the profile has no calls, so no function can be hidden in its callers");
  view_hide(view, (Hidden){functions, inlines});
}

bool choice_keep_time(View *view, TimeBound from, TimeBound until, Error *error) {
  if (!from.text && !until.text)
    return true;
  if (!time_range_can_filter(&view->profile))
    return error_set(error,
                     "the profile does not say when its costs arose, so %s cannot choose among "
                     "them; 'quern sample' records times",
                     from.text ? from.name : until.name);
  TimeRange whole = time_range_of_profile(&view->profile), range;
  if (!time_choice_read(whole, from, until, &range, error))
    return false;
  view_keep_time(view, range);
  Arena *arena = &view->arena;
  view->range = (TimeRange){range.start_ns - whole.start_ns,
                            time_range_length_ns((TimeRange){whole.start_ns, range.end_ns})};
  view->range_text = str_format(arena, "only the time from %s to %s is shown, of a recording of %s",
                                time_choice_text(arena, view->range.start_ns).data,
                                time_choice_text(arena, view->range.end_ns).data,
                                amount_text(time_range_length_ns(whole), 0, STR("ns")).text);
  return true;
}

bool choice_resolve_frame(Arena *arena, const Profile *profile, Choice *choice, Error *error) {
  if (!choice->frame)
    return true;
  if (choice->from || choice->until)
    return error_set(error,
                     "--frame chooses a range of time, so it takes neither --from nor --until");
  const ScreenFrame *frame = screen_rows_find_frame(profile, "--frame", choice->frame, error);
  if (!frame)
    return false;
  int64_t start_ns =
      time_range_length_ns((TimeRange){time_range_of_profile(profile).start_ns, frame->start_ns});
  choice->from = (char *)time_choice_text(arena, start_ns).data;
  choice->until =
      (char *)time_choice_text(arena, value_sum(start_ns, value_max(frame->duration_ns, 1))).data;
  return true;
}

bool choice_apply(const Choice *choice, View *view, Error *error) {
  Choice time = *choice;
  if (!choice_resolve_frame(&view->arena, &view->profile, &time, error) ||
      !choice_keep_time(view, (TimeBound){"--from", time.from}, (TimeBound){"--until", time.until},
                        error))
    return false;
  if (time.from || time.until)
    VEC_PUSH(&view->warnings, view->range_text);
  if ((choice->processes || choice->threads || choice->parts || choice->ranks) &&
      !choose_threads(choice, view, error))
    return false;
  if (choice->hidden || choice->hides_system)
    choose_hidden(choice, view);
  return true;
}
