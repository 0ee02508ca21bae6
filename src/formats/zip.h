// The files in a zip archive, each as an Input.
#pragma once
#include "formats/input.h"

typedef struct Zip Zip;

#define AUTO_ZIP __attribute__((cleanup(zip_close_pointed)))

bool zip_recognize(Str head);

// Takes all of `input`, which must outlive the archive, as that must outlive its members' inputs.
// An archive that is cut short gives the members that begin in it.
Zip *zip_open(Input *input, Error *error);
void zip_close_pointed(Zip **zip);

// Finds a member by the last part of its name. Folders are left out, and so is what macOS adds.
bool zip_find_member(const Zip *zip, const char *name, size_t *member);

// Damage shows once a member is read to its end: call input_check() then.
Input *zip_open_member(Zip *zip, size_t member, Error *error);
