#include "record/count/data_symbols.h"

#include "base/memory.h"
#include "symbols/binary.h"

#include <glib.h>

static const struct {
  const char *name;
  FunctionRole role;
} NAMED[] = {
    {"malloc", ROLE_MALLOC},
    {"valloc", ROLE_MALLOC},
    {"pvalloc", ROLE_MALLOC},
    {"calloc", ROLE_CALLOC},
    {"realloc", ROLE_REALLOC},
    {"memalign", ROLE_MEMALIGN},
    {"aligned_alloc", ROLE_MEMALIGN},
    {"posix_memalign", ROLE_POSIX_MEMALIGN},
    {"free", ROLE_FREE},
    {"free_sized", ROLE_FREE},
    {"free_aligned_sized", ROLE_FREE},
    // jemalloc's and mimalloc's own.
    {"mallocx", ROLE_MALLOC},
    {"rallocx", ROLE_REALLOC},
    {"dallocx", ROLE_FREE},
    {"sdallocx", ROLE_FREE},
    {"mi_zalloc", ROLE_MALLOC},
    {"mi_malloc_small", ROLE_MALLOC},
    {"mi_malloc_aligned", ROLE_MALLOC},
    {"mi_zalloc_aligned", ROLE_MALLOC},
    {"mi_new", ROLE_MALLOC},
    {"mi_new_aligned", ROLE_MALLOC},
    {"mi_new_nothrow", ROLE_MALLOC},
    {"mi_rezalloc", ROLE_REALLOC},
    {"mi_realloc_aligned", ROLE_REALLOC},
    {"mi_free_size", ROLE_FREE},
    {"mi_free_aligned", ROLE_FREE},
    {"mi_free_size_aligned", ROLE_FREE},
    // These are in the program itself if it is static, or by custom.
    {"reallocarray", ROLE_LIBRARY},
    {"strdup", ROLE_LIBRARY},
    {"strndup", ROLE_LIBRARY},
    {"xmalloc", ROLE_LIBRARY},
    {"xcalloc", ROLE_LIBRARY},
    {"xrealloc", ROLE_LIBRARY},
    {"xstrdup", ROLE_LIBRARY},
};

// The standard libraries of C++ and Rust.
static const char *const TEMPLATE_PREFIXES[] = {
    "_ZSt",     "_ZNS",    "_ZNKS",         "_ZN9__gnu_cxx", "_ZN5alloc",
    "_ZN4core", "_ZN3std", "_ZN9hashbrown", "__rust_",       "__rdl_",
};

static const char *after(const char *text, const char *optional) {
  return g_str_has_prefix(text, optional) ? text + strlen(optional) : text;
}

// Placement forms take other parameters, and allocate nothing.
static FunctionRole operator_role(const char *name) {
  const char *parameters = after(after(name, "_Znwm"), "_Znam");
  bool is_new = parameters != name;
  if (!is_new)
    parameters = after(after(name, "_ZdlPv"), "_ZdaPv");
  if (parameters == name)
    return ROLE_NONE;
  parameters = is_new ? parameters : after(parameters, "m");
  parameters = after(after(parameters, "St11align_val_t"), "RKSt9nothrow_t");
  return *parameters && *parameters != '@' ? ROLE_NONE : is_new ? ROLE_MALLOC : ROLE_FREE;
}

static FunctionRole named_role(const char *name) {
  for (size_t i = 0; i < COUNT_OF(NAMED); i++)
    if (*name == *NAMED[i].name &&
        str_equal(str_from(NAMED[i].name), (Str){name, strcspn(name, "@")}))
      return NAMED[i].role;
  return ROLE_NONE;
}

static FunctionRole role_of(const char *name, bool has_own_operators) {
  static const char *const MAKERS[] = {"__libc_", "_rjem_", "je_", "mi_", "tc_"};
  for (size_t i = 0; i < COUNT_OF(MAKERS); i++)
    if (*name == *MAKERS[i] && g_str_has_prefix(name, MAKERS[i]))
      return named_role(name) ?: named_role(name + strlen(MAKERS[i]));
  if (name[0] != '_')
    return named_role(name);
  for (size_t i = 0; i < COUNT_OF(TEMPLATE_PREFIXES); i++)
    if (g_str_has_prefix(name, TEMPLATE_PREFIXES[i]))
      return ROLE_TEMPLATE;
  return has_own_operators ? operator_role(name) : ROLE_NONE;
}

typedef VEC(DataOwner) Rows;

static void add_functions(Rows *rows, const BinaryData *data, bool is_library, const char *path) {
  // Their operators only call malloc and free, and each call that is followed takes time.
  bool has_own_operators = !strstr(path, "/libstdc++.so") && !strstr(path, "/libc++");
  size_t first = rows->count;
  VEC_EACH (symbol, data->functions) {
    FunctionRole role = role_of(symbol->name, has_own_operators);
    bool is_alias = rows->count > first && rows->items[rows->count - 1].address == symbol->address;
    if (role != ROLE_NONE && !is_alias && !(is_library && role <= ROLE_LIBRARY))
      VEC_PUSH(rows, (DataOwner){.address = symbol->address, .role = role});
  }
}

static ObjectData describe(DataSymbols *symbols, Objects *objects, const Request *request) {
  BinaryData data = objects_data(objects, request->object);
  AUTO_VEC Rows rows = {0};
  VEC_PUSH(&rows, (DataOwner){data.start, data.end - data.start, .object = request->object});
  VEC_EACH (variable, &data.variables)
    VEC_PUSH(&rows, (DataOwner){variable->address, variable->size, .object = request->object});
  ObjectData described = {.variable_count = (uint32_t)data.variables.count,
                          .thread_local_size = data.thread_local_size,
                          .is_library = data.is_system && !request->is_program};
  add_functions(&rows, &data, described.is_library, request->text);
  described.function_count = (uint32_t)rows.count - described.variable_count - 1;
  described.whole = session_new_owners(symbols->session, (uint32_t)rows.count);
  if (described.whole) {
    memcpy(&symbols->session->owners[described.whole], rows.items, rows.count * sizeof(DataOwner));
    VEC_RESIZE(&symbols->names, described.whole + 1);
    VEC_EACH (variable, &data.variables)
      VEC_PUSH(&symbols->names, str_copy(&symbols->arena, str_from(variable->name)).data);
  }
  VEC_FREE(&data.variables);
  return described;
}

void data_symbols_answer(DataSymbols *symbols, Objects *objects, Request *request) {
  if (!settings_follow_allocations(&symbols->session->settings) ||
      request->object == OBJECT_GENERATED)
    return;
  if (symbols->described.count <= request->object)
    VEC_RESIZE(&symbols->described, request->object + 1);
  ObjectData *described = &symbols->described.items[request->object];
  if (!described->whole)
    *described = describe(symbols, objects, request);
  request->data = *described;
}

bool data_symbols_name_allocator(Binary *binary) {
  binary_code_ranges(binary, &(size_t){0});
  BinaryData data = binary_data(binary);
  VEC_FREE(&data.variables);
  VEC_EACH (symbol, data.functions)
    if (role_of(symbol->name, true) > ROLE_LIBRARY)
      return true;
  return false;
}

void data_symbols_free(DataSymbols *symbols) {
  VEC_FREE(&symbols->described);
  VEC_FREE(&symbols->names);
  arena_free(&symbols->arena);
}
