#include "analysis/view.h"

View view_of(const Profile *profile) {
  View view = {.profile = *profile, .original = profile};
  VEC_EACH (warning, &profile->warnings)
    VEC_PUSH(&view.warnings, profile_string(profile, *warning));
  return view;
}

void view_warn(View *view, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  VEC_PUSH(&view->warnings, str_format_list(&view->arena, format, arguments));
  va_end(arguments);
}

void view_free(View *view) {
  VEC_FREE(&view->warnings);
  arena_free(&view->arena);
}
