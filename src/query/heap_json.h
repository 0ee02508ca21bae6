// The heap over time in a report's JSON.
#pragma once
#include "base/json.h"
#include "model/profile.h"

// Writes the member "heap" of an object that is open, if the profile has a heap over time.
void heap_json_write(Json *json, const Profile *profile);
