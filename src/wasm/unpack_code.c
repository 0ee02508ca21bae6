#include "wasm/unpack_code.h"

#include "base/memory.h"
#include "wasm/pack.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct {
  uint32_t size;
  Str text;
} Shape;

typedef struct {
  uint64_t address;
  Decoded decoded;
} Placed;

typedef struct {
  Cursor ids, numbers;      // What is not yet spelled out.
  VEC(Placed) instructions; // By address.
} PackedFunction;

struct PackedCode {
  Shape *shapes;
  PackedFunction *functions;
  VEC(char) scratch;
  Arena arena;
};

static Cursor take(Cursor *stream, uint64_t size) {
  stream->at += size;
  return (Cursor){stream->at - size, stream->at};
}

PackedCode *unpack_code(Cursor *cursor, size_t function_count) {
  PackedCode *code = memory_new(1, sizeof *code);
  size_t shape_count = (size_t)cursor_integer(cursor);
  code->shapes = memory_new(shape_count, sizeof *code->shapes);
  Cursor shapes = cursor_of(cursor_text(cursor));
  for (size_t i = 0; i < shape_count; i++) {
    code->shapes[i].size = (uint32_t)cursor_integer(&shapes);
    code->shapes[i].text = cursor_text(&shapes);
  }
  Cursor sizes = cursor_of(cursor_text(cursor));
  Cursor ids = cursor_of(cursor_text(cursor));
  Cursor numbers = cursor_of(cursor_text(cursor));
  code->functions = memory_new(function_count, sizeof *code->functions);
  for (size_t i = 0; i < function_count; i++) {
    code->functions[i].ids = take(&ids, cursor_integer(&sizes));
    code->functions[i].numbers = take(&numbers, cursor_integer(&sizes));
  }
  return code;
}

static Decoded fill_shape(PackedCode *code, const Shape *shape, uint64_t address, Cursor *numbers) {
  const size_t number_room = sizeof "0x0123456789abcdef";
  VEC_RESERVE(&code->scratch, (shape->text.size + 1) * number_room);
  char *end = code->scratch.items;
  Decoded decoded = {.size = shape->size};
  for (size_t i = 0; i < shape->text.size; i++) {
    char mark = shape->text.data[i];
    if (mark < MARK_NUMBER || mark > MARK_FROM_HERE) {
      *end++ = mark;
      continue;
    }
    uint64_t number = cursor_integer(numbers);
    if (mark == MARK_NEAR_TARGET)
      number += address;
    if (mark == MARK_FROM_HERE)
      number -= address + shape->size;
    if (mark == MARK_NEAR_TARGET || mark == MARK_FAR_TARGET)
      decoded.branch_target = number;
    end += snprintf(end, number_room, "0x%" PRIx64, number);
  }
  decoded.text =
      str_copy(&code->arena, (Str){code->scratch.items, (size_t)(end - code->scratch.items)});
  return decoded;
}

static void spell_out(PackedCode *code, PackedFunction *function) {
  for (uint64_t address = 0; function->ids.at < function->ids.end;) {
    uint64_t id = cursor_integer(&function->ids);
    if (id == SHAPE_MOVE) {
      address += cursor_integer(&function->numbers);
      continue;
    }
    Decoded decoded = fill_shape(code, &code->shapes[id - 1], address, &function->numbers);
    VEC_PUSH(&function->instructions, (Placed){address, decoded});
    address += decoded.size;
  }
}

static int compare_addresses(const void *left, const void *right) {
  const Placed *a = left, *b = right;
  return (a->address > b->address) - (a->address < b->address);
}

bool packed_code_decode(void *context, FunctionId id, uint64_t address, Decoded *decoded) {
  PackedCode *code = context;
  PackedFunction *function = &code->functions[id];
  spell_out(code, function);
  if (!function->instructions.count)
    return false;
  const Placed *found = bsearch(&(Placed){.address = address}, function->instructions.items,
                                function->instructions.count, sizeof *found, compare_addresses);
  if (found)
    *decoded = found->decoded;
  return found;
}
