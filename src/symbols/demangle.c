#include "symbols/demangle.h"

#include "base/clone_suffix.h"
#include "base/memory.h"
#include "base/vec.h"
#include "symbols/short_name.h"

#include <libiberty/demangle.h>
#include <setjmp.h>
#include <string.h>

// libiberty needs stack in proportion to a symbol's size, and back references can
// make the result exponentially long. Past these limits a symbol stays mangled.
enum { LONGEST_SYMBOL = 16 * 1024, LONGEST_RESULT = 1024 * 1024 };

typedef int Demangler(const char *symbol, int options, demangle_callbackref write, void *sink);

typedef struct {
  VEC(char) text;
  jmp_buf too_long;
} Sink;

static void write_piece(const char *piece, size_t size, void *opaque) {
  Sink *sink = opaque;
  if (!size)
    return;
  if (sink->text.count + size > LONGEST_RESULT)
    longjmp(sink->too_long, 1);
  VEC_RESERVE(&sink->text, sink->text.count + size);
  memcpy(sink->text.items + sink->text.count, piece, size);
  sink->text.count += size;
}

static bool fill_sink(Demangler *demangler, const char *symbol, int options, Sink *sink) {
  if (setjmp(sink->too_long))
    return false;
  return demangler(symbol, options, write_piece, sink) != 0;
}

// Returns the empty string on failure.
static Str run_demangler(Arena *arena, Demangler *demangler, const char *symbol, int options) {
  Sink sink = {0};
  Str result = {0};
  if (fill_sink(demangler, symbol, options, &sink) && sink.text.count)
    result = str_copy(arena, (Str){sink.text.items, sink.text.count});
  VEC_FREE(&sink.text);
  return result;
}

static bool demangle_rust(Arena *arena, const char *symbol, FunctionNames *names) {
  // In the older scheme only the hash tells the instances of a generic function apart.
  int options = symbol[1] == 'Z' ? DMGL_VERBOSE : DMGL_NO_OPTS;
  names->full_name = run_demangler(arena, rust_demangle_callback, symbol, options);
  if (!names->full_name.size)
    return false;
  names->name = short_name(arena, names->full_name);
  return true;
}

static bool demangle_cpp(Arena *arena, const char *symbol, FunctionNames *names) {
  const int options = DMGL_ANSI | DMGL_NO_RECURSE_LIMIT;
  names->full_name =
      run_demangler(arena, cplus_demangle_v3_callback, symbol, options | DMGL_PARAMS);
  if (!names->full_name.size)
    return false;
  // Expressions in a return type can defeat a reader of text, so libiberty drops it.
  Str bare = run_demangler(arena, cplus_demangle_v3_callback, symbol, options);
  const char *suffix = strchr(symbol, '.');
  if (bare.size && suffix)
    bare = str_format(arena, "%.*s [clone %s]", STR_ARGS(bare), suffix);
  names->name = short_name(arena, bare.size ? bare : names->full_name);
  return true;
}

static bool demangle_d(Arena *arena, const char *symbol, FunctionNames *names) {
  AUTO_FREE char *text = dlang_demangle(symbol, DMGL_DLANG);
  if (!text)
    return false;
  names->full_name = str_copy(arena, str_from(text));
  names->name = short_name(arena, names->full_name);
  return true;
}

static bool demangle(Arena *arena, Str symbol, FunctionNames *names) {
  bool is_itanium = str_starts_with(symbol, STR("_Z"));
  bool is_rust = str_starts_with(symbol, STR("_R"));
  bool is_d = str_starts_with(symbol, STR("_D"));
  if (symbol.size > LONGEST_SYMBOL || !(is_itanium || is_rust || is_d))
    return false;
  const char *text = str_copy(arena, symbol).data;
  if (is_d)
    return demangle_d(arena, text, names);
  return demangle_rust(arena, text, names) || (is_itanium && demangle_cpp(arena, text, names));
}

FunctionNames demangle_symbol(Arena *arena, Str symbol) {
  const char *version = symbol.size ? memchr(symbol.data, '@', symbol.size) : NULL;
  if (version && version > symbol.data)
    symbol.size = (size_t)(version - symbol.data);
  FunctionNames names;
  if (demangle(arena, symbol, &names))
    return names;
  return (FunctionNames){clone_suffix_drop(symbol), symbol};
}

FunctionNames demangle_ada(Arena *arena, const char *encoded) {
  AUTO_FREE char *text = ada_demangle(encoded, DMGL_NO_OPTS);
  bool is_understood = text[0] != '<';
  return (FunctionNames){str_copy(arena, str_from(is_understood ? text : encoded)),
                         str_from(encoded)};
}
