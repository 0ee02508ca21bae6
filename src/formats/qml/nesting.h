// Pairs the beginnings and ends of a trace's ranges, and adds their stacks, times and calls.
//
// Qt does not say which thread a range is of. Files are compiled on a thread of their own, which
// the engine most often waits for. So compiling is a call of what the engine was doing, unless the
// engine is seen to move meanwhile; then it goes on a second thread.
#pragma once
#include "formats/qml/trace.h"

bool qml_nesting_run(QmlTrace *trace, ThreadId thread, Error *error);
