// The names by which a profile of QML is understood. They are stored in files.
#pragma once
#include "model/profile.h"

// A function's object tells its kind.
#define QML_COMPILING_OBJECT "QML compiling"
#define QML_CREATING_OBJECT "QML creating"
#define QML_BINDINGS_OBJECT "QML bindings"
#define QML_HANDLERS_OBJECT "QML signal handlers"
#define QML_JAVASCRIPT_OBJECT "JavaScript"

// What Qt calls the JavaScript of a binding or a handler, before the property's name.
#define QML_EXPRESSION_PREFIX "expression for "

// A binding calls this, for no time, whenever Qt finds that it depends on itself.
#define QML_LOOP_FUNCTION "(binding loop)"

bool qml_is_profile(const Profile *profile);

// Whether a function's object is that one of the above.
bool qml_is_of_kind(const Profile *profile, FunctionId function, const char *object);
