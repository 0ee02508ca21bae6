// Frames as JSON, for scripts and for the viewer.
#pragma once
#include "base/json.h"
#include "query/screen_rows.h"

// The member `surfaces`, if there are any. With `lists_all`, each has all of its `frames`.
void screen_json_write(Json *json, const ScreenRows *rows, bool lists_all);

// The members of a surface, and of a frame.
void screen_json_write_figures(Json *json, const ScreenRows *rows, const ScreenRow *row);
void screen_json_write_frame(Json *json, const ScreenRows *rows, const ScreenFrame *frame);
