#include "record/count/recording.h"

#include "record/count/data_harvest.h"
#include "record/count/events.h"
#include "record/count/tally_evidence.h"
#include "record/count/tally_rows.h"
#include "record/count/tally_stacks.h"
#include "symbols/instruction_forms.h"

#include <glib.h>
#include <time.h>

Recording recording_new(const Settings *settings, Objects *objects) {
  Profile *profile = profile_new();
  profile->creator = profile_intern(
      profile, settings->is_repeatable ? STR("quern count --repeatable") : STR("quern count"));
  profile->recorded_s = time(NULL);
  profile->flags = PROFILE_HAS_EXACT_INCLUSIVE | PROFILE_HAS_CALL_COUNTS | PROFILE_HAS_JUMPS |
                   PROFILE_HAS_ARITHMETIC_CLASSES;
  profile->flags |= settings->is_repeatable ? PROFILE_IS_REPEATABLE : 0;
  events_add(profile, settings);
  return (Recording){.settings = settings,
                     .tally = {.profile = profile,
                               .width = profile->events.count,
                               .stack_limit = settings->stack_limit},
                     .objects = objects,
                     .generated_rows.profile = profile};
}

Profile *recording_finish(Recording *recording, bool is_last) {
  Profile *profile = recording->tally.profile;
  tally_write_rows(&recording->tally);
  if (recording->settings->follows_data && recording->tally.needs_balancing)
    data_balance(recording->tally.profile, recording->settings->events);
  if (recording->settings->stack_limit)
    tally_stacks_finish(&recording->tally);
  TallyEvidence *evidence = g_steal_pointer(&recording->tally.evidence);
  tally_free(&recording->tally);
  generated_rows_add_lines(&recording->generated_rows);
  generated_rows_free(&recording->generated_rows);
  objects_symbolize(recording->objects, &recording->object_ids, profile, is_last);
  VEC_FREE(&recording->object_ids);
  instruction_forms_add(profile);
  tally_evidence_write(evidence, profile);
  tally_evidence_free(evidence);
  events_describe_parts(profile, recording->settings);
  return profile;
}

void recording_abandon(Recording *recording) {
  tally_free(&recording->tally);
  generated_rows_free(&recording->generated_rows);
  VEC_FREE(&recording->object_ids);
  profile_free(recording->tally.profile);
}
