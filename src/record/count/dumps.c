#include "record/count/dumps.h"

#include "record/count/harvest.h"
#include "record/count/listener.h"

#include <glib.h>

static void take_areas(Process *process, bool is_wanted) {
  Profile *profile = process->recording->tally.profile;
  if (process->is_mixed_in)
    profile_warn(profile, "a process's first dump or zero missed threads that had ended and been "
                          "added together by program");
  process->is_split = true;
  ThreadArea *area;
  for (size_t i = 0; (area = process_area(process, i)); i++) {
    // One without a process id has yet to begin.
    if (area->state == AREA_FREE || !area->process_id)
      continue;
    if (area->presence == PRESENCE_NUDGED || area->presence == PRESENCE_NUDGED_TWICE) {
      profile_warn(profile,
                   "thread %u of process %u could not be stopped for a dump or "
                   "zero; its counts stayed for a later part",
                   area->number, area->process_id);
      continue;
    }
    if (is_wanted)
      harvest_thread(process, area, false, process->recording);
    area->is_taken = true;
  }
}

// With no description, the parts are discarded.
static void end_stretch(Process *process, const char *description) {
  Tally *tally = &process->recording->tally;
  process->dump_count += description != NULL;
  for (PartId id = process->first_part; id < tally->part_origins.count; id++) {
    if (tally->part_origins.items[id].serial != process->serial)
      continue;
    tally->part_origins.items[id].is_discarded = !description;
    Part *part = &tally->profile->parts.items[id];
    part->dump = process->dump_count;
    part->description = profile_intern(tally->profile, str_from(description ? description : ""));
  }
  process->first_part = (PartId)tally->part_origins.count;
  process->stretch++;
  process->is_mixed_in = false;
}

// In Callgrind's words, which tools that read its files look for.
static char *describe(const Dump *dump) {
  static const struct {
    const char *start, *joint;
  } WORDS[] = {
      [CAUSE_PROGRAM] = {"Client Request", ": "},
      [CAUSE_CONTROL] = {"dump", " "},
      [CAUSE_BEFORE] = {"--dump-before", "="},
      [CAUSE_AFTER] = {"--dump-after", "="},
  };
  char *text = g_strconcat("Trigger: ", WORDS[dump->cause].start,
                           *dump->name ? WORDS[dump->cause].joint : "", dump->name, NULL);
  return g_strdelimit(text, "\n\r", ' ');
}

void dumps_take(Process *process, const Dump *dump) {
  take_areas(process, true);
  g_autofree char *description = describe(dump);
  end_stretch(process, description);
  const Listener *listener = process->recording->listener;
  if (listener && !process->has_announced_end)
    listener->dumped(listener->context, process, description);
}

void dumps_answer(Process *process, const Request *request) {
  Dump dump = {MIN(request->cause, CAUSE_AFTER), request->text, request->thread_number};
  if (dump.cause == CAUSE_BEFORE || dump.cause == CAUSE_AFTER)
    dump.name =
        objects_watched_name(process->recording->objects, request->object, request->file_address);
  dumps_take(process, &dump);
}

void dumps_zero(Process *process) {
  take_areas(process, false);
  end_stretch(process, NULL);
}

void dumps_name_last(Process *process) {
  if (process->dump_count)
    end_stretch(process, "Trigger: Program termination");
}
