// What an instruction does to memory and to the general registers. Only simulation asks, so this
// is decoded apart from the instruction's shape.
#pragma once
#include "translator/x86/decode.h"
#include "translator/x86/encode.h"

typedef enum {
  ACCESS_PLAIN,
  ACCESS_MASKED,   // AVX-512: one access, from the first selected element to the last.
  ACCESS_PACKED,   // Compress and expand: one access, of as many elements as are selected.
  ACCESS_LANES,    // vmaskmov: an access for each selected element.
  ACCESS_GATHERED, // Gather and scatter: the same, each at its own index.
  ACCESS_REPEATED, // A string instruction with `rep`: an access for each round.
  ACCESS_BIT,      // bt and its kin: the word that holds the bit whose number is in a register.
  ACCESS_TABLE,    // xlat: as many bytes further on as al says.
} AccessForm;

typedef enum { SEGMENT_NONE, SEGMENT_FS, SEGMENT_GS } Segment;

// Its address is in terms of the registers before the instruction.
typedef struct {
  int64_t displacement;
  uint16_t size;       // Of all the elements, or of one round.
  uint8_t base, index; // Either may be NO_REGISTER. A gather's index is a vector register.
  uint8_t scale_bits;
  uint8_t segment, form;
  uint8_t element_count, index_size;
  uint8_t mask; // The register that selects elements, the bit or the table's entry.
  bool has_vector_mask : 1;
  bool has_short_address : 1;
  bool reads : 1, writes : 1;
} Access;

enum { MOST_ACCESSES = 2 };

typedef struct {
  Access accesses[MOST_ACCESSES]; // A read comes before a write.
  uint8_t access_count;
  int8_t stack_change; // Of a push, pop or call, which then has no bit for rsp below.
  uint16_t written;    // A bit for each register.
} Effects;

// Needs the lock.
Effects effects_of(const Instruction *instruction);
