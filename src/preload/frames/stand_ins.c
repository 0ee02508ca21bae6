// One name can have several functions behind it at once, as when a library of the program's draws
// through the system's. So each hook has several entries, each bound to one function for good. The
// first binds itself at its first call. All stay in stacks under the function's name.
#include "preload/frames/stand_ins.h"

#include "preload/frames/calls.h"
#include "preload/frames/libraries.h"

#include <string.h>

enum { ENTRY_COUNT = 7 };

#define HOOK_ID(name, ...) ID_##name,
typedef enum { HOOKS(HOOK_ID) HOOK_COUNT } HookId;

#define HOOK_ROW(name, ...) {#name, .role = __VA_ARGS__},
static const Hook ALL_HOOKS[HOOK_COUNT] = {HOOKS(HOOK_ROW)};

static void *_Atomic reals[HOOK_COUNT][ENTRY_COUNT];

static bool is_ours(const void *address) {
  extern const char __ehdr_start[], etext[];
  return (const char *)address >= __ehdr_start && (const char *)address < etext;
}

static inline __attribute__((always_inline)) Word enter(HookId id, size_t entry,
                                                        const Word *arguments, const void *caller) {
  void *real = reals[id][entry];
  if (!real)
    reals[id][entry] = real = libraries_bind(ALL_HOOKS[id].name, caller);
  Word result = !real                        ? 0
                : ALL_HOOKS[id].role == DRAW ? calls_draw(real, arguments)
                                             : calls_make(&ALL_HOOKS[id], real, arguments);
  __asm__ volatile(""); // A jump would leave no frame.
  return result;
}

// Words past a function's last argument are read from its caller's frame, and never used.
#define PARAMETERS                                                                                 \
  Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j, Word k
#define BODY(name, entry)                                                                          \
  {                                                                                                \
    return enter(ID_##name, entry, (const Word[]){a, b, c, d, e, f, g, h, i, j, k},                \
                 __builtin_return_address(0));                                                     \
  }
#define ENTRY(name, entry)                                                                         \
  static Word name##_##entry(PARAMETERS) __asm__(#name ".clone." #entry);                          \
  static Word name##_##entry(PARAMETERS) BODY(name, entry)
#define DEFINE_ENTRIES(name, ...)                                                                  \
  ENTRY(name, 0)                                                                                   \
  ENTRY(name, 1) ENTRY(name, 2) ENTRY(name, 3) ENTRY(name, 4) ENTRY(name, 5) ENTRY(name, 6)
HOOKS(DEFINE_ENTRIES)

#define ENTRY_ROW(name, ...) {name##_0, name##_1, name##_2, name##_3, name##_4, name##_5, name##_6},
static Word (*const ENTRIES[HOOK_COUNT][ENTRY_COUNT])(PARAMETERS) = {HOOKS(ENTRY_ROW)};

// A function of an extension has the parameters of the standard one that it became, except those of
// EXT_direct_state_access for textures.
static bool is_alias(const char *standard, const char *suffix) {
  return standard[0] == 'g' && (!strcmp(suffix, "ARB") || !strcmp(suffix, "OES") ||
                                (!strcmp(suffix, "EXT") && !strstr(standard, "Texture")));
}

static HookId find_hook(const char *name) {
  if (!name || (strncmp(name, "gl", 2) && strncmp(name, "egl", 3) && strncmp(name, "vk", 2)))
    return HOOK_COUNT;
  for (HookId id = HOOK_COUNT; id--;) { // An extension's own hook follows the standard one.
    const char *standard = ALL_HOOKS[id].name;
    size_t length = strlen(standard);
    if (!strncmp(name, standard, length) && (!name[length] || is_alias(standard, name + length)))
      return id;
  }
  return HOOK_COUNT;
}

bool stand_in_exists(const char *name) {
  return find_hook(name) != HOOK_COUNT;
}

void *stand_in_unbound(const char *name) {
  HookId id = find_hook(name);
  return strcmp(name, ALL_HOOKS[id].name) ? NULL : ENTRIES[id][0];
}

void *stand_in_for(const char *name, void *real) {
  HookId id = real && !is_ours(real) ? find_hook(name) : HOOK_COUNT;
  if (id == HOOK_COUNT)
    return real;
  for (size_t entry = 0; entry < ENTRY_COUNT; entry++) {
    void *bound = NULL;
    if (reals[id][entry] == real ||
        (entry &&
         (atomic_compare_exchange_strong(&reals[id][entry], &bound, real) || bound == real)))
      return ENTRIES[id][entry];
  }
  calls_note_missed_hook();
  return real;
}
