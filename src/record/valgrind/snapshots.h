// Takes snapshots of each program's heap, evenly spread over its run, and one at its true peak.
#pragma once
#include "formats/heap/history.h"
#include "record/heap/books.h"
#include "record/valgrind/options.h"

typedef struct Snapshots Snapshots;
typedef VEC(KeptMoment) SnapshotList;

// The options are borrowed.
Snapshots *snapshots_new(const MassifOptions *options);
void snapshots_free(Snapshots *snapshots);

HeapObserver snapshots_observer(Snapshots *snapshots);

bool snapshots_is_fork(const Snapshots *snapshots, PartId part);

// Once for a part, after the run. They are in order, and last as long as `snapshots`.
const SnapshotList *snapshots_finish(Snapshots *snapshots, const Profile *profile, PartId part);
