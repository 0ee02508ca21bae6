#include "translator/repeatable/processor.h"

#include "translator/guest/thread.h"
#include "translator/repeatable/caveats.h"

#include <cpuid.h>
#include <elf.h>

enum { LEAF_VENDOR = 0, LEAF_CACHE_CODES = 2, LEAF_CACHES = 4, LEAF_MORE_FEATURES = 7 };
enum { LEAF_TOPOLOGY = 0xb, LEAF_XSAVE = 0xd };
enum {
  EXTENDED_LIMIT,
  EXTENDED_FEATURES,
  EXTENDED_FIRST_NAME,
  EXTENDED_LAST_NAME = 4,
  EXTENDED_SECOND_CACHE = 6,
  EXTENDED_POWER,
  EXTENDED_ADDRESS_SIZES,
};
static const uint32_t EXTENDED_LEAVES = 0x80000000;

enum { SKYLAKE_SIGNATURE = 0x506e3, LINE_BYTES = 64, KIBIBYTE = 1024 };
enum { COMPONENTS_WITH_AVX = 0x7 };

// Bits that <cpuid.h> does not name.
enum { FPU = 1 << 0, TSC = 1 << 4, CLFLUSH = 1 << 19, FAST_STRINGS = 1 << 9 };
enum { SYSCALL = 1 << 11, NO_EXECUTE = 1 << 20, RDTSCP = 1 << 27, INVARIANT_TSC = 1 << 8 };

static CpuidAnswer features = {
    .eax = SKYLAKE_SIGNATURE,
    .ebx = 1 << 16 | LINE_BYTES / 8 << 8, // One logical processor, and CLFLUSH's line.
    .ecx = bit_SSE3 | bit_PCLMUL | bit_SSSE3 | bit_FMA | bit_CMPXCHG16B | bit_SSE4_1 | bit_SSE4_2 |
           bit_MOVBE | bit_POPCNT | bit_AES | bit_XSAVE | bit_OSXSAVE | bit_AVX | bit_F16C |
           bit_RDRND,
    .edx =
        FPU | TSC | bit_CMPXCHG8B | bit_CMOV | CLFLUSH | bit_MMX | bit_FXSAVE | bit_SSE | bit_SSE2,
};
static uint32_t more_features = bit_BMI | bit_AVX2 | bit_BMI2 | bit_RDSEED | bit_ADX;
static uint32_t extended_features = bit_LAHF_LM | bit_LZCNT;
static uint32_t xsave_features = bit_XSAVEC;
static uint32_t components = COMPONENTS_WITH_AVX;

static CpuidAnswer ask_real(uint32_t leaf, uint32_t subleaf) {
  CpuidAnswer answer = {0};
  __get_cpuid_count(leaf, subleaf, &answer.eax, &answer.ebx, &answer.ecx, &answer.edx);
  return answer;
}

// Returns true if any are missing.
static bool keep_only(uint32_t *shown, uint32_t real) {
  bool lacks_some = *shown & ~real;
  *shown &= real;
  return lacks_some;
}

void processor_init(void) {
  bool lacks_some = keep_only(&features.ecx, ask_real(LEAF_FEATURES, 0).ecx);
  lacks_some |= keep_only(&more_features, ask_real(LEAF_MORE_FEATURES, 0).ebx);
  lacks_some |= keep_only(&extended_features, ask_real(EXTENDED_LEAVES + EXTENDED_FEATURES, 0).ecx);
  lacks_some |= keep_only(&xsave_features, ask_real(LEAF_XSAVE, 1).eax);
  lacks_some |= keep_only(&components, (uint32_t)vector_support.components);
  if (lacks_some)
    caveat_note(CAVEAT_PROCESSOR);
}

// After the note's header and name, each property is a type, a size, and data padded to 8 bytes.
static bool needs_level_4(int fd, uint64_t offset) {
  enum { MOST_WORDS = 64, SIZE_WORD = 1, FIRST_PROPERTY = 4, DATA = 2 };
  uint32_t words[MOST_WORDS] = {0};
  SYSTEM_CALL(SYS_pread64, fd, WORD(words), sizeof words, offset);
  size_t end = FIRST_PROPERTY + words[SIZE_WORD] / sizeof *words;
  for (size_t at = FIRST_PROPERTY; at < end && at + DATA < MOST_WORDS;
       at += DATA + (WORD(words[at + 1]) + 7) / 8 * 2)
    if (words[at] == GNU_PROPERTY_X86_ISA_1_NEEDED)
      return words[at + DATA] & GNU_PROPERTY_X86_ISA_1_V4;
  return false;
}

void processor_suit_program(int fd, uint64_t offset) {
  if (!needs_level_4(fd, offset))
    return;
  more_features |= ask_real(LEAF_MORE_FEATURES, 0).ebx &
                   (bit_AVX512F | bit_AVX512DQ | bit_AVX512CD | bit_AVX512BW | bit_AVX512VL);
  components = (uint32_t)vector_support.components;
}

uint32_t processor_state_components(void) {
  return components;
}

static CpuidAnswer describe_cache(uint32_t index) {
  enum { DATA = 1, CODE = 2, UNIFIED = 3, INITIALISES_ITSELF = 1 << 8 };
  static const struct {
    uint32_t type, level, size, ways;
  } CACHES[] = {{DATA, 1, 32 * KIBIBYTE, 8},
                {CODE, 1, 32 * KIBIBYTE, 8},
                {UNIFIED, 2, 256 * KIBIBYTE, 4},
                {UNIFIED, 3, 8 * MEBIBYTE, 16}};
  if (index >= sizeof CACHES / sizeof *CACHES)
    return (CpuidAnswer){0};
  uint32_t ways = CACHES[index].ways, sets = CACHES[index].size / ways / LINE_BYTES;
  return (CpuidAnswer){CACHES[index].type | CACHES[index].level << 5 | INITIALISES_ITSELF,
                       (ways - 1) << 22 | (LINE_BYTES - 1), sets - 1, 0};
}

// Programs size the buffer for XSAVE by this, and then ask it for more than XCR0 shows. So there is
// room for every component of any processor.
static CpuidAnswer describe_saved_state(uint32_t subleaf) {
  enum { WHOLE_SIZE = 11008 };
  static const VectorComponent LAYOUT[] = {
      [2] = {576, 256},  [3] = {960, 64},    [4] = {1024, 64}, [5] = {1088, 64},
      [6] = {1152, 512}, [7] = {1664, 1024}, [9] = {2688, 8},  [19] = {960, 128}};
  if (subleaf == 0)
    return (CpuidAnswer){components, WHOLE_SIZE, WHOLE_SIZE, 0};
  if (subleaf == 1)
    return (CpuidAnswer){.eax = xsave_features, .ebx = WHOLE_SIZE};
  if (subleaf >= sizeof LAYOUT / sizeof *LAYOUT)
    return (CpuidAnswer){0};
  return (CpuidAnswer){.eax = LAYOUT[subleaf].size, .ebx = LAYOUT[subleaf].offset};
}

static CpuidAnswer describe_extended(uint32_t leaf) {
  static const char NAME[3 * sizeof(CpuidAnswer)] = "quern repeatable x86-64-v3 @ 1.00GHz";
  enum { FOUR_WAYS = 4, PHYSICAL_BITS = 39, VIRTUAL_BITS = 48 };
  CpuidAnswer answer = {0};
  if (leaf == EXTENDED_LIMIT)
    answer.eax = EXTENDED_LEAVES + EXTENDED_ADDRESS_SIZES;
  else if (leaf == EXTENDED_FEATURES)
    answer = (CpuidAnswer){0, 0, extended_features, SYSCALL | NO_EXECUTE | RDTSCP | bit_LM};
  else if (leaf <= EXTENDED_LAST_NAME)
    memcpy(&answer, NAME + (leaf - EXTENDED_FIRST_NAME) * sizeof answer, sizeof answer);
  else if (leaf == EXTENDED_SECOND_CACHE)
    answer.ecx = 256 << 16 | FOUR_WAYS << 12 | LINE_BYTES;
  else if (leaf == EXTENDED_POWER)
    answer.edx = INVARIANT_TSC;
  else if (leaf == EXTENDED_ADDRESS_SIZES)
    answer.eax = VIRTUAL_BITS << 8 | PHYSICAL_BITS;
  return answer;
}

CpuidAnswer processor_describe(uint32_t leaf, uint32_t subleaf) {
  enum { ONE_ROUND = 1, SEE_LEAF_4 = 0xff, TOPOLOGY_LEVELS = 2 };
  switch (leaf) {
  case LEAF_VENDOR:
    return (CpuidAnswer){LEAF_XSAVE, signature_INTEL_ebx, signature_INTEL_ecx, signature_INTEL_edx};
  case LEAF_FEATURES:
    return features;
  case LEAF_CACHE_CODES:
    return (CpuidAnswer){.eax = SEE_LEAF_4 << 8 | ONE_ROUND};
  case LEAF_CACHES:
    return describe_cache(subleaf);
  case LEAF_MORE_FEATURES:
    // Fast strings are only advice: `rep movsb` works everywhere.
    return (CpuidAnswer){.ebx = subleaf ? 0 : more_features | FAST_STRINGS};
  case LEAF_TOPOLOGY:
    return subleaf < TOPOLOGY_LEVELS ? (CpuidAnswer){0, 1, (subleaf + 1) << 8 | subleaf, 0}
                                     : (CpuidAnswer){.ecx = (uint8_t)subleaf};
  case LEAF_XSAVE:
    return describe_saved_state(subleaf);
  default:
    return leaf >= EXTENDED_LEAVES ? describe_extended(leaf - EXTENDED_LEAVES) : (CpuidAnswer){0};
  }
}
