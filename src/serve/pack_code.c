#include "base/radix.h"
#include "serve/pack.h"
#include "wasm/pack.h"

#include <ctype.h>

enum { NEAR_BYTES = 8192 };

typedef struct {
  Strings texts;
  Map ids; // By text and size.
  Pack shapes, shape_ids, numbers;
  Pack scratch;
} Packer;

// Only a number with no leading zero is spelled the same when it is read back.
static bool starts_number(const char *text) {
  return text[0] == '0' && text[1] == 'x' && isxdigit((unsigned char)text[2]) &&
         (text[2] != '0' || !isxdigit((unsigned char)text[3]));
}

static Mark write_number(Packer *packer, const Instruction *instruction, uint64_t number,
                         const char *rest) {
  Mark mark = MARK_NUMBER;
  if (number && number == instruction->code.branch_target) {
    bool is_near = number - instruction->address + NEAR_BYTES < 2 * (uint64_t)NEAR_BYTES;
    mark = is_near ? MARK_NEAR_TARGET : MARK_FAR_TARGET;
    number -= is_near ? instruction->address : 0;
  } else if (str_starts_with(str_from(rest), STR("(%rip)"))) {
    mark = MARK_FROM_HERE;
    number += instruction->address + instruction->code.size;
  }
  pack_integer(&packer->numbers, number);
  return mark;
}

static void write_instruction(Packer *packer, const Instruction *instruction) {
  packer->scratch.count = 0;
  for (char *at = (char *)instruction->code.text.data; *at;) {
    if (starts_number(at)) {
      uint64_t number = strtoull(at, &at, HEXADECIMAL);
      VEC_PUSH(&packer->scratch, write_number(packer, instruction, number, at));
    } else {
      VEC_PUSH(&packer->scratch, (uint8_t)*at++);
    }
  }
  Str text = pack_bytes(&packer->scratch);
  MapKey key = {strings_intern(&packer->texts, text), instruction->code.size};
  uint32_t *id = map_slot(&packer->ids, key);
  if (*id == MAP_ABSENT) {
    *id = (uint32_t)packer->ids.count;
    pack_integer(&packer->shapes, instruction->code.size);
    pack_text(&packer->shapes, text);
  }
  pack_integer(&packer->shape_ids, *id);
}

static void write_listing(Packer *packer, Listing listing) {
  uint64_t address = 0;
  for (size_t i = 0; i < listing.count; i++) {
    const Instruction *instruction = &listing.items[i];
    if (!instruction->code.size)
      continue;
    if (instruction->address != address) {
      pack_integer(&packer->shape_ids, SHAPE_MOVE);
      pack_integer(&packer->numbers, instruction->address - address);
    }
    write_instruction(packer, instruction);
    address = instruction->address + instruction->code.size;
  }
}

static void packer_free(Packer *packer) {
  strings_free(&packer->texts);
  map_free(&packer->ids);
  VEC_FREE(&packer->shapes);
  VEC_FREE(&packer->shape_ids);
  VEC_FREE(&packer->numbers);
  VEC_FREE(&packer->scratch);
}

void pack_code(Pack *pack, const Profile *profile, Decoder *decode, void *context) {
  Packer packer = {0};
  strings_init(&packer.texts);
  AUTO_VEC Pack sizes = {0};
  AUTO_VIEW View view = view_of(profile);
  Graph graph = graph_new(&view);
  // One scope serves for all, since making one takes as long as there are functions.
  Scope scope = scope_of_function(&view.arena, &graph, FUNCTION_UNKNOWN);
  for (FunctionId id = 0; id < profile->functions.count; id++) {
    AUTO_ARENA Arena arena = {0};
    size_t old_ids = packer.shape_ids.count, old_numbers = packer.numbers.count;
    scope.functions[id] = true;
    scope.hosts = (FunctionList){&id, 1};
    write_listing(&packer, listing_new(&arena, &scope, decode, context));
    scope.functions[id] = false;
    pack_integer(&sizes, packer.shape_ids.count - old_ids);
    pack_integer(&sizes, packer.numbers.count - old_numbers);
  }
  graph_free(&graph);

  pack_integer(pack, packer.ids.count);
  pack_text(pack, pack_bytes(&packer.shapes));
  pack_text(pack, pack_bytes(&sizes));
  pack_text(pack, pack_bytes(&packer.shape_ids));
  pack_text(pack, pack_bytes(&packer.numbers));
  packer_free(&packer);
}
