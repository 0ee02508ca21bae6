#include "preload/frames/interposing.h"

#include "base/processor.h"
#include "preload/common/loaded_object.h"
#include "preload/common/system.h"
#include "preload/frames/libraries.h"
#include "preload/frames/stand_ins.h"

#include <dlfcn.h>
#include <string.h>

// The loader's list of objects grows at its end, so a count names some until one is removed.
typedef struct {
  uint64_t additions, removals; // The loader's counts of those, since the start.
  size_t count;
} ListStart;

typedef struct {
  ListStart relocated;
  size_t position;
} Walk;

static ListStart done; // The loader's lock guards it.

static void *retarget(const Reference *reference, const void *unused) {
  (void)unused;
  if (reference->symbol->st_shndx != SHN_UNDEF || !stand_in_exists(reference->name))
    return NULL;
  if (reference->type == RELOCATION_OF_CALL &&
      loaded_object_protection(reference->object->info, WORD(reference->target)))
    return stand_in_unbound(reference->name);
  return libraries_is_code(reference->target) ? stand_in_for(reference->name, reference->target)
                                              : NULL;
}

// Counts none if nothing was loaded since all were last taken in.
static int count_object(struct dl_phdr_info *info, size_t size, void *context) {
  (void)size;
  ListStart *listed = context;
  if (done.additions == info->dlpi_adds)
    return 1;
  if (done.removals != info->dlpi_subs)
    done = (ListStart){.removals = info->dlpi_subs};
  *listed = (ListStart){info->dlpi_adds, info->dlpi_subs, listed->count + 1};
  return 0;
}

static int take_in_object(struct dl_phdr_info *info, size_t size, void *context) {
  (void)size;
  Walk *walk = context;
  if (info->dlpi_subs != walk->relocated.removals || walk->position == walk->relocated.count)
    return 1;
  if (walk->position++ == done.count) {
    LoadedObject object = loaded_object_describe(info);
    loaded_object_retarget(&object, retarget, NULL);
    done.count++;
  }
  if (walk->position == walk->relocated.count)
    done.additions = walk->relocated.additions;
  return 0;
}

// An object is listed before it is relocated. dladdr waits for any dlopen that is under way.
__attribute__((constructor)) void interposing_update(void) {
  ListStart listed = {0};
  dl_iterate_phdr(count_object, &listed);
  if (!listed.count)
    return;
  dladdr(&done, &(Dl_info){0});
  dl_iterate_phdr(take_in_object, &(Walk){listed, 0});
}

// Vulkan's loader looks up its layers, which would use up the entries.
static bool is_vulkan_loader(const void *caller) {
  Dl_info place;
  return dladdr(caller, &place) && strstr(place.dli_fname, "/libvulkan.so");
}

static void *look_up_hooked(void *library, const char *name) {
  const void *caller = __builtin_return_address(0);
  void *found = libraries_dlsym()(library, name);
  if (!found && library == RTLD_DEFAULT) // That also searches the libraries of a calling plug-in.
    found = libraries_find_beside(caller, name) ?: libraries_dlsym()(library, name);
  return libraries_is_code(found) && !is_vulkan_loader(caller) ? stand_in_for(name, found) : found;
}

// A library that was opened is entered through what dlsym finds in it.
__attribute__((used)) static SymbolLookUp *choose_look_up(void *library, const char *name) {
  if (library == RTLD_NEXT)
    return libraries_dlsym();
  interposing_update();
  return stand_in_exists(name) ? look_up_hooked : libraries_dlsym();
}

// dlsym goes by its return address, so it must be reached by a jump.
__asm__(".text\n"
        ".globl dlsym\n"
        ".type dlsym, @function\n"
        "dlsym: .cfi_startproc\n"
#ifdef __aarch64__
        "  hint 34\n" // bti c
        "  stp x0, x1, [sp, -32]!; .cfi_adjust_cfa_offset 32\n"
        "  str x30, [sp, 16]; .cfi_rel_offset x30, 16\n"
        "  bl choose_look_up\n"
        "  mov x16, x0\n"
        "  ldr x30, [sp, 16]; .cfi_restore x30\n"
        "  ldp x0, x1, [sp], 32; .cfi_adjust_cfa_offset -32\n"
        "  br x16\n"
#else
        "  sub $24, %rsp; .cfi_adjust_cfa_offset 24\n"
        "  mov %rdi, (%rsp)\n"
        "  mov %rsi, 8(%rsp)\n"
        "  call choose_look_up\n"
        "  mov (%rsp), %rdi\n"
        "  mov 8(%rsp), %rsi\n"
        "  add $24, %rsp; .cfi_adjust_cfa_offset -24\n"
        "  jmp *%rax\n"
#endif
        ".cfi_endproc\n"
        ".size dlsym, . - dlsym\n");
