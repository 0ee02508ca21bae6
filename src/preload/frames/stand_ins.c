// One name can have several functions behind it at once, as when a library of the program's draws
// through the system's. So each hook has several entries, each bound to one function for good. The
// first, and any that was claimed for an alias, binds itself at its first call. All stay in stacks
// under the standard function's name.
#include "preload/frames/stand_ins.h"

#include "preload/frames/calls.h"
#include "preload/frames/libraries.h"

#include <string.h>

enum { ENTRY_COUNT = 7, LONGEST_NAME = 64 };

#define HOOK_ID(name, ...) ID_##name,
typedef enum { HOOKS(HOOK_ID) HOOK_COUNT } HookId;

#define HOOK_ROW(name, ...) {#name, .role = __VA_ARGS__},
static const Hook ALL_HOOKS[HOOK_COUNT] = {HOOKS(HOOK_ROW)};

static const char *const ALIAS_SUFFIXES[] = {"ARB", "OES", "EXT", NULL};

static void *_Atomic reals[HOOK_COUNT][ENTRY_COUNT];

// What each entry but the first is for: a function, or one of the suffixes. Null while it is free.
static const void *_Atomic claims[HOOK_COUNT][ENTRY_COUNT];

static bool is_ours(const void *address) {
  extern const char __ehdr_start[], etext[];
  return (const char *)address >= __ehdr_start && (const char *)address < etext;
}

static __attribute__((noinline)) void *bind_entry(HookId id, size_t entry, const void *caller) {
  char name[LONGEST_NAME];
  stpcpy(stpcpy(name, ALL_HOOKS[id].name), entry ? claims[id][entry] : "");
  void *real = libraries_bind(name, caller);
  reals[id][entry] = real;
  return real;
}

static inline __attribute__((always_inline)) Word enter(HookId id, size_t entry,
                                                        const Word *arguments, const void *caller) {
  void *real = reals[id][entry];
  if (!real)
    real = bind_entry(id, entry, caller);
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

// Returns the table's own copy, or null.
static const char *find_suffix(const char *text) {
  const char *const *suffix = ALIAS_SUFFIXES;
  while (*suffix && strcmp(*suffix, text))
    suffix++;
  return *suffix;
}

// A function of an extension has the parameters of the standard one that it became, except those of
// EXT_direct_state_access for textures.
static bool is_alias(const char *standard, const char *suffix) {
  return standard[0] == 'g' && find_suffix(suffix) &&
         (strcmp(suffix, "EXT") || !strstr(standard, "Texture"));
}

static HookId find_hook(const char *name) {
  if (!name || (strncmp(name, "gl", 2) && strncmp(name, "egl", 3) && strncmp(name, "vk", 2)))
    return HOOK_COUNT;
  for (HookId id = 0; id < HOOK_COUNT; id++) {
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

// Returns 0 if all are taken.
static size_t claim_entry(HookId id, const void *purpose) {
  for (size_t entry = 1; entry < ENTRY_COUNT; entry++) {
    const void *claim = NULL;
    if (atomic_compare_exchange_strong(&claims[id][entry], &claim, purpose) || claim == purpose)
      return entry;
  }
  calls_note_missed_hook();
  return 0;
}

void *stand_in_unbound(const char *name) {
  HookId id = find_hook(name);
  const char *suffix = find_suffix(name + strlen(ALL_HOOKS[id].name));
  size_t entry = suffix ? claim_entry(id, suffix) : 0;
  return suffix && !entry ? NULL : ENTRIES[id][entry];
}

void *stand_in_for(const char *name, void *real) {
  HookId id = real && !is_ours(real) ? find_hook(name) : HOOK_COUNT;
  if (id == HOOK_COUNT)
    return real;
  for (size_t entry = 0; entry < ENTRY_COUNT; entry++)
    if (reals[id][entry] == real)
      return ENTRIES[id][entry];
  size_t entry = claim_entry(id, real);
  if (!entry)
    return real;
  reals[id][entry] = real;
  return ENTRIES[id][entry];
}
