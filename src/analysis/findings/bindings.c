#include "analysis/findings/bindings.h"

#include "model/qml.h"

const bool *bindings_mark(Inquiry *inquiry) {
  const Profile *profile = inquiry->profile;
  const Function *functions = profile->functions.items;
  bool *bindings = arena_new(inquiry->arena, profile->functions.count, sizeof *bindings);
  for (FunctionId id = 1; id < profile->functions.count; id++) {
    Str name = profile_string(profile, functions[id].name);
    bindings[id] = qml_is_of_kind(profile, id, QML_BINDINGS_OBJECT)
                       ? !str_equal(name, STR(QML_LOOP_FUNCTION))
                       : str_starts_with(name, STR(QML_EXPRESSION_PREFIX));
  }
  VEC_EACH (call, &profile->calls) {
    FunctionId caller = call_caller(profile, call);
    if (qml_is_of_kind(profile, call->callee, QML_JAVASCRIPT_OBJECT) &&
        functions[caller].file == functions[call->callee].file &&
        functions[caller].line == functions[call->callee].line &&
        (qml_is_of_kind(profile, caller, QML_BINDINGS_OBJECT) ||
         qml_is_of_kind(profile, caller, QML_HANDLERS_OBJECT)))
      bindings[call->callee] = false;
  }
  return bindings;
}

const LocationId *bindings_locate(Inquiry *inquiry) {
  const Profile *profile = inquiry->profile;
  LocationId *locations = arena_new(inquiry->arena, profile->functions.count, sizeof *locations);
  for (LocationId id = 1; id < profile->locations.count; id++)
    locations[profile->locations.items[id].function] = id;
  return locations;
}
