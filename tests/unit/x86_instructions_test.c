// Decoding and relocation of what the assembler makes, and the size of the vector state.
// No instruction under test is run, so the processor need not have any of them.
#include "support/shell.h"

#include "base/memory.h"
#include "translator/x86/relocate.h"
#include "translator/x86/vector_state.h"

#include <Zydis/Zydis.h>
#include <string.h>

enum { OPERAND_OFFSET = 0x12345, CODE_ROOM = 64, SAVE_SLOT = 24 };

// `data` lies OPERAND_OFFSET bytes after the start of the instruction.
static const char *const RIP_RELATIVE[] = {
    // EVEX: masks, broadcasts, the upper sixteen registers, immediates and general registers.
    "vmovdqu64 data(%rip), %zmm0", "vmovdqa32 %zmm30, data(%rip){%k7}",
    "vaddpd data(%rip){1to8}, %zmm23, %zmm6{%k1}{z}", "vpternlogd $0x96, data(%rip), %zmm7, %zmm14",
    "vpcmpub $4, data(%rip), %ymm22, %k6{%k2}", "vpcompressq %zmm31, data(%rip){%k3}",
    "vpdpbusd data(%rip), %zmm15, %zmm16", "vaddph data(%rip), %zmm6, %zmm7",
    "vcvttsd2usi data(%rip), %rsi", "vcvttss2usi data(%rip), %r14d",
    // VEX, in two bytes and in three.
    "vmovdqu data(%rip), %ymm6", "kmovq data(%rip), %k6",
    "vpblendvb %ymm3, data(%rip), %ymm7, %ymm14", "vpextrq $1, %xmm9, data(%rip)",
    "andn data(%rip), %rdi, %rsi", "mulx data(%rip), %rsi, %rdi", "bextr %r14, data(%rip), %r15",
    "blsr data(%rip), %esi", "rorx $13, data(%rip), %rsi",
    // XOP
    "vpperm data(%rip), %xmm2, %xmm6, %xmm7", "vprotd $5, data(%rip), %xmm12",
    "blcfill data(%rip), %rsi", "bextr $0x1008, data(%rip), %esi",
    // Legacy, with 3DNow!, whose opcode follows the displacement.
    "mov data(%rip), %rsi", "mov %dh, data(%rip)", "add %r14, data(%rip)", "movq $-2, data(%rip)",
    "cmpw $0x1234, data(%rip)", "imul $1000, data(%rip), %edi", "lock cmpxchg16b data(%rip)",
    "pcmpestri $12, data(%rip), %xmm6", "crc32b data(%rip), %esi", "fldt data(%rip)",
    "pfadd data(%rip), %mm6", "lea data(%rip), %esi",
    // A B bit means nothing beside RIP, but does beside a borrowed register.
    "rex.B mov data(%rip), %esi",
    ".byte 0xc4, 0xc1, 0x7e, 0x6f, 0x35; .long data - (. + 4)",       // vmovdqu
    ".byte 0x62, 0xd1, 0xfe, 0x48, 0x6f, 0x35; .long data - (. + 4)", // vmovdqu64
};

static const char *const OTHERS[] = {
    "vpaddd %zmm29, %zmm30, %zmm31",
    "vaddps {rz-sae}, %zmm1, %zmm2, %zmm3",
    "vmovdqu8 64(%rbp), %zmm17{%k1}{z}", // A displacement of one byte, scaled by 64.
    "vmovdqu8 65(%rbp), %zmm17{%k1}{z}",
    "vmovaps 0(%r13), %zmm2",
    "vpgatherdd 0x1000(,%zmm21,4), %zmm5{%k1}", // No base is not RIP.
    "vpscatterqq %zmm1, 8(%r12,%zmm2,8){%k2}",
    "vpshufd $0x1b, %fs:128(%eax,%ebx,2), %zmm20",
    "kortestq %k1, %k2",
    "vzeroupper",
    "vpgatherdd %ymm1, (%rax,%ymm2,4), %ymm3",
    "vpcmov %xmm1, %xmm2, %xmm3, %xmm4",
    "pop (%rax)", // It starts with the same byte as XOP.
    "mov 0x1234, %eax",
    "movabs 0x1122334455667788, %al",
    "movabs $0x1122334455667788, %r15",
    "enter $16, $0",
    "pfmul %mm1, %mm2",
    "lock addq $0x12345678, %fs:0x12345678(%eax,%ebx,8)", // The longest that there is.
};

typedef struct {
  uint8_t bytes[CODE_ROOM];
  size_t length;
} Assembled;

static Assembled assemble(const char *text) {
  g_autofree char *source = g_strdup_printf("data = . + %d\n%s\n", OPERAND_OFFSET, text);
  g_assert_true(g_file_set_contents("one.s", source, -1, NULL));
  SHELL_RUN("as one.s -o one.o && objcopy -O binary -j .text one.o one.bin");
  g_autofree char *bytes = NULL;
  Assembled result = {0};
  g_assert_true(g_file_get_contents("one.bin", &bytes, &result.length, NULL));
  g_assert_cmpuint(result.length, <=, LONGEST_INSTRUCTION);
  memcpy(result.bytes, bytes, result.length);
  g_test_message("%s", text);
  return result;
}

// Twice, because the second answer comes from memory.
static Instruction decode_whole(const Assembled *code, uint64_t address) {
  Instruction instruction;
  for (int round = 0; round < 2; round++) {
    g_assert_cmpint(decode(code->bytes, code->length - 1, address, &instruction), ==,
                    DECODE_NEEDS_MORE);
    g_assert_cmpint(decode(code->bytes, CODE_ROOM, address, &instruction), ==, DECODED);
    g_assert_cmpuint(instruction.shape.length, ==, code->length);
  }
  return instruction;
}

typedef struct {
  ZydisDecodedInstruction info;
  ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
  uint64_t end;
} Decoded;

static Decoded read_next(const uint8_t **at) {
  ZydisDecoder decoder;
  Decoded result;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  g_assert_true(ZYAN_SUCCESS(
      ZydisDecoderDecodeFull(&decoder, *at, LONGEST_INSTRUCTION, &result.info, result.operands)));
  *at += result.info.length;
  result.end = (uint64_t)*at;
  return result;
}

static ZydisRegister widest(ZydisRegister name) {
  return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
}

static void assert_loads_constant(const uint8_t **at, ZydisRegister name, uint64_t value) {
  Decoded load = read_next(at);
  g_assert_cmpint(load.info.mnemonic, ==, ZYDIS_MNEMONIC_MOV);
  g_assert_cmpint(widest(load.operands[0].reg.value), ==, name);
  g_assert_cmphex(load.operands[1].imm.value.u, ==, value);
}

static void assert_moves_saved(const uint8_t **at, ZydisRegister name, int memory_operand) {
  Decoded move = read_next(at);
  g_assert_cmpint(move.info.mnemonic, ==, ZYDIS_MNEMONIC_MOV);
  g_assert_cmpint(move.operands[!memory_operand].reg.value, ==, name);
  g_assert_cmpint(move.operands[memory_operand].mem.segment, ==, ZYDIS_REGISTER_GS);
  g_assert_cmpint(move.operands[memory_operand].mem.disp.value, ==, SAVE_SLOT);
}

// `base` is RIP, or a register that holds `target`.
static void assert_same_effect(const Decoded *copy, const Decoded *original, ZydisRegister base,
                               uint64_t target) {
  g_assert_cmpint(copy->info.mnemonic, ==, original->info.mnemonic);
  g_assert_cmpint(copy->info.operand_count, ==, original->info.operand_count);
  g_assert_cmpint(copy->info.avx.mask.mode, ==, original->info.avx.mask.mode);
  g_assert_cmpint(copy->info.avx.broadcast.mode, ==, original->info.avx.broadcast.mode);
  for (size_t i = 0; i < copy->info.operand_count; i++) {
    const ZydisDecodedOperand *now = &copy->operands[i], *before = &original->operands[i];
    g_assert_cmpint(now->type, ==, before->type);
    g_assert_cmpint(now->size, ==, before->size);
    if (now->type == ZYDIS_OPERAND_TYPE_REGISTER) {
      g_assert_cmpint(now->reg.value, ==, before->reg.value);
      g_assert_cmpint(widest(now->reg.value), !=, base);
    } else if (now->type == ZYDIS_OPERAND_TYPE_IMMEDIATE) {
      g_assert_cmphex(now->imm.value.u, ==, before->imm.value.u);
    } else {
      g_assert_cmpint(now->mem.base, ==, base);
      g_assert_cmpint(now->mem.index, ==, ZYDIS_REGISTER_NONE);
      uint64_t origin = base == ZYDIS_REGISTER_RIP ? copy->end : target;
      g_assert_cmphex(origin + now->mem.disp.value, ==, target);
    }
  }
}

// Puts the operand at `distance` from the copy, and returns whether a register was borrowed.
static bool check_relocation(const Assembled *assembled, int64_t distance) {
  uint8_t buffer[CODE_ROOM] = {0};
  uint64_t target = (uint64_t)buffer + distance;
  Instruction instruction = decode_whole(assembled, target - OPERAND_OFFSET);
  g_assert_true(instruction.shape.is_rip_relative);
  g_assert_cmphex(instruction_operand_address(&instruction), ==, target);
  Code code = {buffer};
  Register borrowed = relocate(&code, &instruction, at_gs(SAVE_SLOT));

  const uint8_t *source = assembled->bytes, *at = buffer;
  Decoded original = read_next(&source);
  bool is_far = borrowed != NO_REGISTER;
  ZydisRegister base = is_far ? ZYDIS_REGISTER_RAX + borrowed : ZYDIS_REGISTER_RIP;
  if (is_far) {
    assert_moves_saved(&at, base, 0);
    assert_loads_constant(&at, base, target);
  }
  Decoded copy = read_next(&at);
  assert_same_effect(&copy, &original, base, target);
  if (is_far)
    assert_moves_saved(&at, base, 1);
  g_assert_true(at == code.at);
  return is_far;
}

static void test_rip_relative(void) {
  const int64_t near = 1 << 20, far = INT64_C(1) << 40, edge = INT64_C(1) << 31;
  for (size_t i = 0; i < COUNT_OF(RIP_RELATIVE); i++) {
    Assembled assembled = assemble(RIP_RELATIVE[i]);
    for (int sign = -1; sign <= 1; sign += 2) {
      g_assert_false(check_relocation(&assembled, sign * near));
      g_assert_true(check_relocation(&assembled, sign * far));
      for (int offset = -2 * LONGEST_INSTRUCTION; offset <= 2 * LONGEST_INSTRUCTION; offset++)
        check_relocation(&assembled, sign * edge + offset);
    }
  }
}

static void test_address_becomes_a_constant(void) {
  const uint64_t address = 0x7f0000001000;
  Assembled assembled = assemble("lea data(%rip), %r13");
  Instruction instruction = decode_whole(&assembled, address);
  uint8_t buffer[CODE_ROOM] = {0};
  Code code = {buffer};
  g_assert_cmpint(relocate(&code, &instruction, at_gs(SAVE_SLOT)), ==, NO_REGISTER);
  const uint8_t *at = buffer;
  assert_loads_constant(&at, ZYDIS_REGISTER_R13, address + OPERAND_OFFSET);
  g_assert_true(at == code.at);
}

static void test_others_are_copied(void) {
  for (size_t i = 0; i < COUNT_OF(OTHERS); i++) {
    Assembled assembled = assemble(OTHERS[i]);
    Instruction instruction = decode_whole(&assembled, 0);
    g_assert_cmpint(instruction.shape.flow, ==, FLOW_NEXT);
    uint8_t buffer[CODE_ROOM];
    Code code = {buffer};
    g_assert_cmpint(relocate(&code, &instruction, at_gs(SAVE_SLOT)), ==, NO_REGISTER);
    g_assert_cmpmem(buffer, code.at - buffer, assembled.bytes, assembled.length);
  }
}

// Components 2 and 5 to 7 are AVX and AVX-512; 3 and 4 are MPX, for which AMD leaves no gap.
static void test_state_sizes(void) {
  static const VectorComponent intel[VECTOR_COMPONENT_COUNT] = {
      [2] = {576, 256}, {960, 64}, {1024, 64}, {1088, 64}, {1152, 512}, {1664, 1024}};
  static const VectorComponent amd[VECTOR_COMPONENT_COUNT] = {
      [2] = {576, 256}, [5] = {832, 64}, {896, 512}, {1408, 1024}};
  const uint64_t sse = 0x3, avx = 0x7, mpx = 0x18, avx_512 = 0xe7, keys_and_tiles = 0x60200;
  g_assert_cmpuint(vector_state_size(sse, intel), ==, 576);
  g_assert_cmpuint(vector_state_size(avx, intel), ==, 832);
  g_assert_cmpuint(vector_state_size(avx | mpx, intel), ==, 832);
  g_assert_cmpuint(vector_state_size(avx_512, intel), ==, 2688);
  g_assert_cmpuint(vector_state_size(avx_512 | keys_and_tiles, intel), ==, 2688);
  g_assert_cmpuint(vector_state_size(avx_512, amd), ==, 2432);
  g_assert_cmpuint(sizeof(VectorState), >=, 2688);
}

static void test_xsave_stays_within_the_size(void) {
  const uint8_t untouched = 0xa5;
  VectorSupport support;
  g_assert_true(vector_state_probe(&support));
  _Alignas(VECTOR_STATE_ALIGNMENT) uint8_t area[2 * VECTOR_STATE_LIMIT];
  memset(area, untouched, sizeof area);
  __asm__("xsave64 %0" : "+m"(area) : "a"((uint32_t)support.components), "d"(0));
  for (size_t i = support.size; i < sizeof area; i++)
    g_assert_cmphex(area[i], ==, untouched);
}

int main(int argc, char **argv) {
  g_test_init(&argc, &argv, NULL);
  shell_set_up();
  g_test_add_func("/x86/rip-relative", test_rip_relative);
  g_test_add_func("/x86/address-becomes-a-constant", test_address_becomes_a_constant);
  g_test_add_func("/x86/others-are-copied", test_others_are_copied);
  g_test_add_func("/x86/state-sizes", test_state_sizes);
  g_test_add_func("/x86/xsave-stays-within-the-size", test_xsave_stays_within_the_size);
  return g_test_run();
}
