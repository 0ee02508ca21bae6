// Says in a finished profile how it was sampled, and what that missed.
#pragma once
#include "record/sample/build/builder.h"
#include "record/sample/route.h"

void method_describe(Profile *profile, const SampleSettings *settings, const Detours *detours,
                     const Troubles *troubles, const Yield *yield);
