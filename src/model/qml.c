#include "model/qml.h"

#include <string.h>

bool qml_is_profile(const Profile *profile) {
  VEC_EACH (object, &profile->objects) {
    Str path = profile_string(profile, object->path);
    if (str_equal(path, STR(QML_JAVASCRIPT_OBJECT)) || str_equal(path, STR(QML_BINDINGS_OBJECT)) ||
        str_equal(path, STR(QML_CREATING_OBJECT)))
      return true;
  }
  return false;
}

bool qml_is_of_kind(const Profile *profile, FunctionId function, const char *object) {
  StringId path = profile->objects.items[profile->functions.items[function].object].path;
  return !strcmp(profile_string(profile, path).data, object);
}
