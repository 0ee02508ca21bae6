// Findings in words and as JSON, the same wherever they are shown.
#pragma once
#include "analysis/findings/findings.h"
#include "base/json.h"

// By estimated cycles where there are any, and otherwise by the first event.
Findings finding_list(Arena *arena, const Graph *graph);

// "list.c:12 in insert". Either part may be lacking, or both.
Str finding_place(Arena *arena, const Profile *profile, const Finding *finding);

// "Hot division at list.c:12 in insert: 45% of all instructions"
Str finding_headline(Arena *arena, const Profile *profile, const Finding *finding);

// Writes the members of one finding's object, which is already open.
void finding_write(Json *json, const Profile *profile, const Finding *finding);

// Writes the member "findings".
void finding_write_all(Json *json, const Profile *profile, const Findings *findings);
