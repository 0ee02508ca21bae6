#include "analysis/findings/routines.h"

#include "analysis/findings/inquiry.h"
#include "base/memory.h"
#include "base/str_ends.h"

#include <string.h>

// A cheaper function makes no difference to any rule, and its name is not read.
static const double LEAST_SHARE = 1e-5;

typedef enum {
  WHOLE,  // The whole name.
  FAMILY, // "memcpy", and glibc's versions for each processor, as in "__memcpy_evex_unaligned".
  MEMBER, // The last part of a qualified name.
} Match;

#define NAME(literal)                                                                              \
  { literal, sizeof(literal) - 1 }

static const struct {
  Str name;
  Match match;
  RoutineKind kind;
} ROUTINES[] = {
    {NAME("malloc"), WHOLE, ROUTINE_ALLOCATES},
    {NAME("calloc"), WHOLE, ROUTINE_ALLOCATES},
    {NAME("aligned_alloc"), WHOLE, ROUTINE_ALLOCATES},
    {NAME("memalign"), WHOLE, ROUTINE_ALLOCATES},
    {NAME("posix_memalign"), WHOLE, ROUTINE_ALLOCATES},
    {NAME("operator new"), WHOLE, ROUTINE_ALLOCATES},
    {NAME("operator new[]"), WHOLE, ROUTINE_ALLOCATES},
    {NAME("free"), WHOLE, ROUTINE_FREES},
    {NAME("cfree"), WHOLE, ROUTINE_FREES},
    {NAME("operator delete"), WHOLE, ROUTINE_FREES},
    {NAME("operator delete[]"), WHOLE, ROUTINE_FREES},
    {NAME("realloc"), WHOLE, ROUTINE_RESIZES},
    {NAME("memcpy"), FAMILY, ROUTINE_COPIES},
    {NAME("memmove"), FAMILY, ROUTINE_COPIES},
    {NAME("mempcpy"), FAMILY, ROUTINE_COPIES},
    {NAME("strcpy"), FAMILY, ROUTINE_COPIES},
    {NAME("stpcpy"), FAMILY, ROUTINE_COPIES},
    {NAME("strncpy"), FAMILY, ROUTINE_COPIES},
    {NAME("_Unwind_RaiseException"), WHOLE, ROUTINE_THROWS},
    {NAME("_Unwind_Resume"), WHOLE, ROUTINE_UNWINDS},
    // libstdc++
    {NAME("_M_realloc_insert"), MEMBER, ROUTINE_GROWS},
    {NAME("_M_realloc_append"), MEMBER, ROUTINE_GROWS},
    {NAME("_M_mutate"), MEMBER, ROUTINE_GROWS},
    {NAME("_M_rehash"), MEMBER, ROUTINE_GROWS},
    {NAME("_M_rehash_aux"), MEMBER, ROUTINE_GROWS},
    {NAME("reserve"), MEMBER, ROUTINE_GROWS},
    // libc++
    {NAME("__push_back_slow_path"), MEMBER, ROUTINE_GROWS},
    {NAME("__emplace_back_slow_path"), MEMBER, ROUTINE_GROWS},
    {NAME("__grow_by"), MEMBER, ROUTINE_GROWS},
    {NAME("__grow_by_and_replace"), MEMBER, ROUTINE_GROWS},
    {NAME("__rehash"), MEMBER, ROUTINE_GROWS},
    {NAME("__do_rehash"), MEMBER, ROUTINE_GROWS},
    // Rust
    {NAME("grow_one"), MEMBER, ROUTINE_GROWS},
    {NAME("reserve_for_push"), MEMBER, ROUTINE_GROWS},
    {NAME("do_reserve_and_handle"), MEMBER, ROUTINE_GROWS},
    {NAME("reserve_rehash"), MEMBER, ROUTINE_GROWS},
};

// Less any template arguments at its end, as C++ and Rust write them.
static Str without_arguments(Str name) {
  if (!str_ends_with(name, STR(">")))
    return name;
  for (size_t depth = 0; name.size;) {
    char last = name.data[--name.size];
    depth += last == '>';
    if (last == '<' && !--depth)
      break;
  }
  if (str_ends_with(name, STR("::")))
    name.size -= STR("::").size;
  return name;
}

static bool matches(Str name, Str known, Match match) {
  if (name.size < known.size + STR("::").size || match == WHOLE)
    return name.size == known.size && str_equal(name, known);
  if (match == MEMBER)
    return name.data[name.size - known.size - 1] == ':' && str_ends_with(name, known);
  Str rest = {name.data + STR("__").size, name.size - STR("__").size};
  return str_starts_with(name, STR("__")) && str_starts_with(rest, known) &&
         (rest.size == known.size || rest.data[known.size] == '_');
}

static uint8_t kind_of_name(Str name, bool may_be_member) {
  const char *version = memchr(name.data, '@', name.size); // Callgrind keeps "memcpy@@GLIBC_2.14".
  if (version)
    name.size = (size_t)(version - name.data);
  name = without_arguments(name);
  for (size_t i = 0; i < COUNT_OF(ROUTINES); i++)
    if ((may_be_member || ROUTINES[i].match != MEMBER) &&
        matches(name, ROUTINES[i].name, ROUTINES[i].match))
      return ROUTINES[i].kind;
  return 0;
}

// In a static program without lines, libc cannot be told from the user's code. But there is only
// one malloc in it, while any class may have a `reserve`.
static uint8_t kind_of_function(const Inquiry *inquiry, FunctionId id) {
  const OwnPlaces *own = &inquiry->state->own;
  const Function *function = &inquiry->profile->functions.items[id];
  Str name = profile_string(inquiry->profile, function->name);
  if (own_code_is_wrapper_name(name) && str_take_prefix(&name, STR("x")))
    return kind_of_name(name, false);
  if (own->code.functions[id] && function->file)
    return 0;
  return kind_of_name(name, !own->code.functions[id]);
}

const uint8_t *routines_of_functions(Inquiry *inquiry) {
  if (inquiry->state->routines)
    return inquiry->state->routines;
  uint8_t *kinds = arena_new(inquiry->arena, inquiry->profile->functions.count, sizeof *kinds);
  for (FunctionId id = 1; id < inquiry->profile->functions.count; id++)
    if (inquiry_share(inquiry, graph_inclusive(inquiry->graph, id)) >= LEAST_SHARE)
      kinds[id] = kind_of_function(inquiry, id);
  return inquiry->state->routines = kinds;
}

uint8_t routine_of_inline(const Inquiry *inquiry, InlineId id) {
  const Inline *call = &inquiry->profile->inlines.items[id];
  if (inquiry->state->own.code.files[call->file])
    return 0;
  return kind_of_name(profile_string(inquiry->profile, call->name), true);
}

void routines_add_calls(Inquiry *inquiry, Ledger *ledger, uint8_t kinds, uint8_t outermost_of) {
  const Profile *profile = inquiry->profile;
  const uint8_t *routines = routines_of_functions(inquiry);
  for (size_t row = 0; row < profile->calls.count; row++) {
    const Call *call = &profile->calls.items[row];
    if (routines[call->callee] & kinds && !(routines[call_caller(profile, call)] & outermost_of))
      ledger_add(ledger, call->site, inquiry_call_weight(inquiry, row), (double)call->count);
  }
}

Blames routines_blame(Inquiry *inquiry, uint8_t kinds, uint8_t outermost_of) {
  Ledger *ledger = ledger_new(inquiry);
  routines_add_calls(inquiry, ledger, kinds, outermost_of);
  return ledger_settle(ledger);
}

double routines_share(Inquiry *inquiry, uint8_t kinds) {
  const uint8_t *routines = routines_of_functions(inquiry);
  double share = 0;
  for (FunctionId id = 0; id < inquiry->profile->functions.count; id++)
    if (routines[id] & kinds)
      share += inquiry_share(inquiry, graph_inclusive(inquiry->graph, id));
  return share;
}
