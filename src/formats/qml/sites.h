// The places in QML and JavaScript that a trace tells of, and the functions that they become.
#pragma once
#include "formats/qml/events.h"
#include "formats/stack_rows.h"

typedef uint32_t SiteId;

typedef struct {
  RangeKind kind;
  StringId url;
  StringId detail; // A function's name, or the type that is created.
  uint32_t line, column;
} Site;

// Zeroed, with the first two set, it is ready. Its strings are the profile's.
typedef struct {
  Profile *profile;
  StackRows *rows;
  VEC(Site) all;
  VEC(LocationId) locations;
  Map ids, scripts;
} Sites;

void qml_sites_free(Sites *sites);
SiteId qml_sites_add(Sites *sites, Site site);

// These are for when all sites are known, since a binding has its name from its JavaScript.
LocationId qml_sites_locate(Sites *sites, SiteId id);
LocationId qml_sites_locate_loop(Sites *sites);

// The property that a site computes, or the handler that it is; empty for any other.
Str qml_sites_property(const Sites *sites, SiteId id);
