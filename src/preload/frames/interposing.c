// One name can have several functions behind it at once, as when a library of the program's draws
// through the system's. So each hook has several entries, each bound to one function for good. The
// first is exported. All have the function's name, and stay in stacks as that function.
#include "preload/frames/interposing.h"

#include "preload/common/system.h"
#include "preload/frames/calls.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum { ENTRY_COUNT = 4 };

#define HOOK_ID(name, ...) ID_##name,
typedef enum { HOOKS(HOOK_ID) HOOK_COUNT } HookId;

#define HOOK_ROW(name, ...) {#name, .role = __VA_ARGS__},
static const Hook ALL_HOOKS[HOOK_COUNT] = {HOOKS(HOOK_ROW)};

static void *_Atomic reals[HOOK_COUNT][ENTRY_COUNT];

typedef void *LookUp(void *library, const char *name);

static LookUp *real_dlsym(void) {
  static LookUp *_Atomic found;
  return found ? found : (found = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.2.5"));
}

static bool is_ours(const void *address) {
  extern const char __ehdr_start[], etext[];
  return (const char *)address >= __ehdr_start && (const char *)address < etext;
}

static void *find_in(const char *path, const char *name) {
  void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  void *found = library ? real_dlsym()(library, name) : NULL;
  if (library)
    dlclose(library);
  dlerror();
  return is_ours(found) ? NULL : found;
}

void *interposing_find_beside(const void *address, const char *name) {
  Dl_info place;
  return dladdr(address, &place) ? find_in(place.dli_fname, name) : NULL;
}

// What the loader would have bound the caller to. A plug-in has libraries that others do not see.
static void *find_real(const char *name, const void *caller) {
  void *found = real_dlsym()(RTLD_NEXT, name);
  return found ?: interposing_find_beside(caller, name);
}

// After a tail call, the caller is unknown. The library is kept, since the binding is.
static void *bind_export(HookId id, const void *caller) {
  static const char *const LIBRARIES[] = {"libGL.so.1",  "libOpenGL.so.0", "libGLESv2.so.2",
                                          "libGLX.so.0", "libEGL.so.1",    "libvulkan.so.1"};
  void *found = find_real(ALL_HOOKS[id].name, caller);
  for (size_t i = 0; !found && i < sizeof LIBRARIES / sizeof *LIBRARIES; i++)
    found = find_in(LIBRARIES[i], ALL_HOOKS[id].name);
  Dl_info place;
  if (found && dladdr(found, &place))
    dlopen(place.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  return reals[id][0] = found;
}

// Only a weak reference can lead to a function that no library has.
static inline __attribute__((always_inline)) Word enter(HookId id, size_t entry,
                                                        const Word *arguments, const void *caller) {
  void *real = reals[id][entry] ?: bind_export(id, caller);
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
#define HIDDEN_ENTRY(name, entry)                                                                  \
  static Word name##_##entry(PARAMETERS) __asm__(#name ".clone." #entry);                          \
  static Word name##_##entry(PARAMETERS) BODY(name, entry)
#define DEFINE_ENTRIES(name, ...)                                                                  \
  EXPORTED Word name(PARAMETERS);                                                                  \
  Word name(PARAMETERS) BODY(name, 0) HIDDEN_ENTRY(name, 1) HIDDEN_ENTRY(name, 2)                  \
      HIDDEN_ENTRY(name, 3)
HOOKS(DEFINE_ENTRIES)

#define ENTRY_ROW(name, ...) {name, name##_1, name##_2, name##_3},
static Word (*const ENTRIES[HOOK_COUNT][ENTRY_COUNT])(PARAMETERS) = {HOOKS(ENTRY_ROW)};

static HookId find_hook(const char *name) {
  HookId id = name && (name[0] == 'g' || name[0] == 'e' || name[0] == 'v') ? 0 : HOOK_COUNT;
  while (id < HOOK_COUNT && strcmp(name, ALL_HOOKS[id].name))
    id++;
  return id;
}

void *interposing_wrap(const char *name, void *real) {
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

// Vulkan's loader looks up its layers, which would use up the entries.
static bool is_vulkan_loader(const void *caller) {
  Dl_info place;
  return dladdr(caller, &place) && strstr(place.dli_fname, "/libvulkan.so");
}

static void *look_up_hooked(void *library, const char *name) {
  const void *caller = __builtin_return_address(0);
  void *found = real_dlsym()(library, name);
  if (is_ours(found)) // A program that tests for the function must not find it only here.
    found = find_real(name, caller) ?: real_dlsym()(RTLD_NEXT, name);
  return is_vulkan_loader(caller) ? found : interposing_wrap(name, found);
}

__attribute__((used)) static LookUp *choose_look_up(void *library, const char *name) {
  return library != RTLD_NEXT && find_hook(name) != HOOK_COUNT ? look_up_hooked : real_dlsym();
}

// dlsym goes by its return address, so it must be reached by a jump.
__asm__(".text\n"
        ".globl dlsym\n"
        ".type dlsym, @function\n"
        "dlsym: .cfi_startproc\n"
        "  sub $24, %rsp; .cfi_adjust_cfa_offset 24\n"
        "  mov %rdi, (%rsp)\n"
        "  mov %rsi, 8(%rsp)\n"
        "  call choose_look_up\n"
        "  mov (%rsp), %rdi\n"
        "  mov 8(%rsp), %rsi\n"
        "  add $24, %rsp; .cfi_adjust_cfa_offset -24\n"
        "  jmp *%rax\n"
        ".cfi_endproc\n"
        ".size dlsym, . - dlsym\n");

// quern_frame() of quern.h calls this with "QRNFRAME". Compilers never do.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's are reserved
EXPORTED long labs(long number) {
  const long frame_mark = 0x51524e4652414d45;
  if (number == frame_mark)
    calls_mark_frame();
  return number < 0 ? (long)-(unsigned long)number : number;
}
