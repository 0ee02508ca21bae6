#include "formats/qml/sites.h"

#include "base/str_ends.h"
#include "model/qml.h"

#include <glib.h>

void qml_sites_free(Sites *sites) {
  VEC_FREE(&sites->all);
  VEC_FREE(&sites->locations);
  map_free(&sites->ids);
  map_free(&sites->scripts);
}

static MapKey position_of(const Site *site) {
  return (MapKey){site->url, map_pack(site->line, site->column)};
}

SiteId qml_sites_add(Sites *sites, Site site) {
  uint32_t *script = map_slot(&sites->scripts, position_of(&site));
  MapKey key = {map_pack(site.url, site.detail),
                map_pack(site.line, site.column * RANGE_KIND_COUNT + site.kind)};
  uint32_t *id = map_slot(&sites->ids, key);
  if (*id == MAP_ABSENT) {
    *id = (SiteId)VEC_PUSH(&sites->all, site);
    VEC_PUSH(&sites->locations, LOCATION_UNKNOWN);
  }
  if (site.kind == RANGE_JAVASCRIPT && *script == MAP_ABSENT)
    *script = *id;
  return *id;
}

Str qml_sites_property(const Sites *sites, SiteId id) {
  const Site *site = &sites->all.items[id];
  if (site->kind == RANGE_BINDING || site->kind == RANGE_HANDLING_SIGNAL)
    id = map_get(&sites->scripts, position_of(site));
  if (id == MAP_ABSENT || sites->all.items[id].kind != RANGE_JAVASCRIPT)
    return STR("");
  Str name = profile_string(sites->profile, sites->all.items[id].detail);
  return str_take_prefix(&name, STR(QML_EXPRESSION_PREFIX)) ? name : STR("");
}

// Qt leaves spaces and letters as they are in a URL, and escapes the rest.
static Str path_of(Arena *arena, Str url) {
  if (!str_take_prefix(&url, STR("file://")))
    return url;
  g_autofree char *path = g_uri_unescape_segment(url.data, url.data + url.size, NULL);
  return path ? str_copy(arena, str_from(path)) : url;
}

static const char *last_part(Str path) {
  const char *slash = strrchr(path.data, '/');
  return slash ? slash + 1 : path.data;
}

static Str name_of(Arena *arena, const Sites *sites, SiteId id, Str path) {
  const Site *site = &sites->all.items[id];
  Str detail = profile_string(sites->profile, site->detail);
  if (site->kind == RANGE_JAVASCRIPT)
    return detail.size ? detail : STR("(anonymous)");
  if (site->kind == RANGE_COMPILING)
    return str_format(arena, "compile %s", last_part(path.size ? path : detail));
  if (site->kind == RANGE_CREATING)
    return str_format(arena, "create %s", detail.size ? last_part(detail) : "an object");
  if (site->kind == RANGE_PAINTING)
    return STR("paint");
  const char *kind = site->kind == RANGE_BINDING ? "binding" : "handler";
  Str property = qml_sites_property(sites, id);
  if (property.size)
    return str_format(arena, "%s for %s", kind, property.data);
  return path.size ? str_format(arena, "%s at %s:%u", kind, last_part(path), site->line)
                   : str_from(kind);
}

LocationId qml_sites_locate(Sites *sites, SiteId id) {
  static const char *const OBJECTS[RANGE_KIND_COUNT] = {"QML painting",      QML_COMPILING_OBJECT,
                                                        QML_CREATING_OBJECT, QML_BINDINGS_OBJECT,
                                                        QML_HANDLERS_OBJECT, QML_JAVASCRIPT_OBJECT};
  if (sites->locations.items[id])
    return sites->locations.items[id];
  const Site *site = &sites->all.items[id];
  AUTO_ARENA Arena arena = {0};
  Str path = path_of(&arena, profile_string(sites->profile, site->url));
  NamedFrame frame = {.name = name_of(&arena, sites, id, path),
                      .object =
                          stack_rows_object(sites->rows, str_from(OBJECTS[site->kind]), STR(""))};
  frame.file = frame.defined_file = path;
  frame.line = frame.defined_line = site->line;
  return sites->locations.items[id] = stack_rows_locate(sites->rows, LOCATION_UNKNOWN, &frame);
}

LocationId qml_sites_locate_loop(Sites *sites) {
  NamedFrame frame = {.name = STR(QML_LOOP_FUNCTION),
                      .object = stack_rows_object(sites->rows, STR(QML_BINDINGS_OBJECT), STR(""))};
  return stack_rows_locate(sites->rows, LOCATION_UNKNOWN, &frame);
}
