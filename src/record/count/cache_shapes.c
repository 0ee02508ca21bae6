#include "record/count/cache_shapes.h"

#include "base/radix.h"

#include <glib.h>
#include <inttypes.h>

const char *const CACHE_NAMES[CACHE_COUNT] = {"I1", "D1", "LL"};

enum { KIBIBYTE = 1024, SMALLEST_LINE = 16, LARGEST_LINE = 4096 };
enum { MOST_LAST_LEVEL_LINES = 1 << 28 };

// For a machine that does not tell its own; and what a repeatable run tells the program.
static const CacheShape USUAL_SHAPES[CACHE_COUNT] = {
    {32 * KIBIBYTE, 8, 64}, {32 * KIBIBYTE, 8, 64}, {8 * MEBIBYTE, 16, 64}};

static bool is_power_of_two(uint64_t number) {
  return number && !(number & (number - 1));
}

static bool check(CacheName name, CacheShape shape, Error *error) {
  if (!is_power_of_two(shape.line_size) || shape.line_size < SMALLEST_LINE ||
      shape.line_size > LARGEST_LINE)
    return error_set(error, "the line size must be a power of two from %d to %d", SMALLEST_LINE,
                     LARGEST_LINE);
  uint64_t set_size = (uint64_t)shape.ways * shape.line_size;
  if (!set_size || shape.size < set_size)
    return error_set(error, "it must have at least one way, and room for a line in each");
  if (shape.size % set_size || !is_power_of_two(shape.size / set_size))
    return error_set(error,
                     "the number of sets, SIZE / (WAYS * LINE), must be a power of two, not %g",
                     (double)shape.size / (double)set_size);
  uint64_t most_lines = name == CACHE_LL ? MOST_LAST_LEVEL_LINES : MOST_FIRST_LEVEL_LINES;
  if (shape.size / shape.line_size > most_lines)
    return error_set(error, "it may have at most %" PRIu64 " lines", most_lines);
  if (name != CACHE_LL && shape.size / set_size > MOST_FIRST_LEVEL_SETS)
    return error_set(error, "it may have at most %d sets", MOST_FIRST_LEVEL_SETS);
  return true;
}

static bool parse(const char *text, CacheShape *shape, Error *error) {
  g_auto(GStrv) fields = g_strsplit(text, ",", 0);
  guint64 size, ways, line_size;
  if (g_strv_length(fields) != 3 ||
      !g_ascii_string_to_unsigned(fields[0], DECIMAL, 0, UINT64_MAX, &size, NULL) ||
      !g_ascii_string_to_unsigned(fields[1], DECIMAL, 0, UINT32_MAX, &ways, NULL) ||
      !g_ascii_string_to_unsigned(fields[2], DECIMAL, 0, UINT32_MAX, &line_size, NULL))
    return error_set(error, "write it as SIZE,WAYS,LINE, with the sizes in bytes: 32768,8,64");
  *shape = (CacheShape){size, (uint32_t)ways, (uint32_t)line_size};
  return true;
}

// Returns an empty text if the kernel does not say.
static char *read_fact(unsigned index, const char *fact) {
  g_autofree char *path =
      g_strdup_printf("/sys/devices/system/cpu/cpu0/cache/index%u/%s", index, fact);
  char *text = NULL;
  return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

static uint64_t read_number(unsigned index, const char *fact) {
  g_autofree char *text = read_fact(index, fact);
  return g_ascii_strtoull(text, NULL, DECIMAL);
}

// A real cache may have any number of sets. It gets the power of two below, and more ways to keep
// its size, as in Cachegrind.
static CacheShape read_shape(unsigned index) {
  CacheShape shape = {.ways = (uint32_t)read_number(index, "ways_of_associativity"),
                      .line_size = (uint32_t)read_number(index, "coherency_line_size")};
  uint64_t lines = shape.line_size ? read_number(index, "size") * KIBIBYTE / shape.line_size : 0;
  if (!shape.ways || lines < shape.ways)
    return shape;
  uint64_t sets = UINT64_C(1) << (g_bit_storage(lines / shape.ways) - 1);
  shape.ways = (uint32_t)((lines + sets / 2) / sets);
  shape.size = sets * shape.ways * shape.line_size;
  return shape;
}

// The kernel lists the caches from the first level to the last.
static CacheShape detect(CacheName name) {
  CacheShape found = USUAL_SHAPES[name];
  for (unsigned index = 0, level; (level = (unsigned)read_number(index, "level")); index++) {
    g_autofree char *type = read_fact(index, "type");
    bool is_wanted =
        name == CACHE_LL
            ? level > 1
            : level == 1 && g_str_has_prefix(type, name == CACHE_I1 ? "Instruction" : "Data");
    CacheShape shape = read_shape(index);
    if (is_wanted && check(name, shape, &(Error){0}))
      found = shape;
  }
  return found;
}

bool cache_shapes_choose(char *const texts[CACHE_COUNT], Settings *settings, Error *error) {
  CacheShape *shapes = settings->caches;
  for (CacheName name = CACHE_I1; name < CACHE_COUNT; name++) {
    if (!texts[name])
      shapes[name] = settings->is_repeatable ? USUAL_SHAPES[name] : detect(name);
    else if (!parse(texts[name], &shapes[name], error) || !check(name, shapes[name], error))
      return error_prefix(error, "--%s=%s: ", CACHE_NAMES[name], texts[name]);
  }
  return true;
}
