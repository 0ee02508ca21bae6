// The executables and libraries that a run maps. Each file is opened once, and
// kept open, so that it still has names if it is deleted or rebuilt meanwhile.
#pragma once
#include "base/error.h"
#include "model/profile.h"
#include "record/count/watches.h"
#include "symbols/binary.h"
#include "translator/protocol.h"

#include <sys/stat.h>

typedef struct Objects Objects;

// One profile's row for each object, or 0.
typedef VEC(ObjectId) ObjectIds;

// `watches` is borrowed, and may be null.
Objects *objects_new(Watches *watches);
void objects_free(Objects *objects);

// Returns a descriptor of the file that a REQUEST_OBJECT is about, or -1.
int objects_open_file(const Request *request, struct stat *status);

// Fills in the reply to REQUEST_OBJECT or REQUEST_VDSO.
void objects_answer(Objects *objects, Request *request, Session *session);

// For an object named in a reply. It may wait for the binary's preparation to end.
BinaryData objects_data(Objects *objects, uint32_t object);

// Returns the profile's row for an object named in a reply, adding it if it is new.
ObjectId objects_row(Objects *objects, uint32_t object, ObjectIds *rows, Profile *profile);

// Of a function that a pattern has chosen.
const char *objects_watched_name(const Objects *objects, uint32_t object, uint64_t entry);

// Warns of the patterns that matched no function. It must come before the last symbolizing.
void objects_check_watches(Objects *objects, Profile *profile);

// Names the functions and locations of every file that has a row. With `is_last`, it closes them.
void objects_symbolize(Objects *objects, const ObjectIds *rows, Profile *profile, bool is_last);
