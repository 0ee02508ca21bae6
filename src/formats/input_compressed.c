// The source that decompresses another input, member after member.
#include "base/memory.h"
#include "formats/bomb.h"
#include "formats/codecs.h"

#include <inttypes.h>

enum { STEP_SIZE = 64 * 1024 };

typedef struct {
  Input *packed;
  const Codec *codec;
  void *state; // Null between members.
  uint64_t size;
  BombWatch watch;
} Unpacker;

static bool is_bomb(Unpacker *unpacker) {
  size_t margin =
      bomb_watch_margin(&unpacker->watch, unpacker->size, input_offset(unpacker->packed));
  return margin && input_peek(unpacker->packed, margin).size == margin;
}

// Tapes and xz pad with zeroes, and a shell may add a line end.
static void skip_padding(Input *packed) {
  for (Str bytes; (bytes = input_peek_some(packed, STEP_SIZE)).size;) {
    size_t size = 0;
    while (size < bytes.size &&
           (!bytes.data[size] || bytes.data[size] == '\n' || bytes.data[size] == '\r'))
      size++;
    input_take(packed, size);
    if (size < bytes.size)
      return;
  }
}

static SourceState fail_damaged(const Unpacker *unpacker, const char *how, Error *cause) {
  error_set(cause, "its %s data is damaged at or before byte %" PRIu64 ": %s",
            unpacker->codec->name, input_offset(unpacker->packed), how);
  return SOURCE_HAS_FAILED;
}

static SourceState start_member(Unpacker *unpacker, Error *cause) {
  skip_padding(unpacker->packed);
  Str head = input_peek(unpacker->packed, CODEC_SIGNATURE_SIZE);
  const Codec *codec = codec_find(head);
  if (!codec && head.size == CODEC_SIGNATURE_SIZE)
    return fail_damaged(unpacker, "something else follows its end", cause);
  if (!codec)
    return head.size || input_is_cut_short(unpacker->packed) ? SOURCE_IS_CUT_SHORT
                                                             : SOURCE_HAS_ENDED;
  unpacker->codec = codec;
  unpacker->state = codec->start();
  return SOURCE_HAS_MORE;
}

static SourceState take_step(Unpacker *unpacker, CodecStep *step, Error *cause) {
  Str packed = step->from = input_peek_some(unpacker->packed, STEP_SIZE);
  size_t room = step->room;
  const char *failure = unpacker->codec->step(unpacker->state, step);
  input_take(unpacker->packed, packed.size - step->from.size);
  unpacker->size += room - step->room;
  if (failure)
    return fail_damaged(unpacker, failure, cause);
  if (step->member_has_ended) {
    unpacker->codec->stop(unpacker->state);
    unpacker->state = NULL;
  } else if (!packed.size && room == step->room) {
    return SOURCE_IS_CUT_SHORT;
  }
  if (!is_bomb(unpacker))
    return SOURCE_HAS_MORE;
  error_set(cause, BOMB_CAUSE);
  return SOURCE_HAS_FAILED;
}

// NOLINTNEXTLINE(readability-non-const-parameter): written through `step`
static SourceState read_unpacked(void *context, char *to, size_t *size, Error *cause) {
  Unpacker *unpacker = context;
  CodecStep step = {.to = to, .room = *size};
  SourceState state =
      unpacker->state ? take_step(unpacker, &step, cause) : start_member(unpacker, cause);
  *size -= step.room;
  return input_check_cause(unpacker->packed, cause) ? state : SOURCE_HAS_FAILED;
}

static void close_unpacker(void *context) {
  Unpacker *unpacker = context;
  if (unpacker->state)
    unpacker->codec->stop(unpacker->state);
  input_close(unpacker->packed);
  free(unpacker);
}

bool input_decompress(Input *packed, InputSource *source) {
  const Codec *codec = codec_find(input_peek(packed, CODEC_SIGNATURE_SIZE));
  if (!codec)
    return false;
  Unpacker *unpacker = memory_new(1, sizeof *unpacker);
  *unpacker = (Unpacker){packed, .codec = codec};
  *source = (InputSource){read_unpacked, .close = close_unpacker, .context = unpacker};
  return true;
}
