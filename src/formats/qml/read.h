// The .qtd traces of qmlprofiler and Qt Creator.
#pragma once
#include "formats/input.h"

bool qtd_recognize(Str head);
bool qtd_read(Input *input, Profile *profile, Error *error);
