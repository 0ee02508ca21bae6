#include "formats/codecs.h"

#include "base/memory.h"

#include <bzlib.h>
#include <lz4frame.h>
#include <lzma.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

// Four times what `xz -9` needs. zstd has a like limit of its own.
enum { XZ_MEMORY_LIMIT = 256 << 20 };

static void advance(CodecStep *step, size_t used, size_t made) {
  step->from = (Str){step->from.data + used, step->from.size - used};
  step->to += made;
  step->room -= made;
}

static bool has_at(Str head, size_t offset, Str bytes) {
  return head.size >= offset &&
         str_starts_with((Str){head.data + offset, head.size - offset}, bytes);
}

static bool gzip_recognize(Str head) {
  return str_starts_with(head, STR("\x1f\x8b"));
}

static void *gzip_start(void) {
  const int gzip_wrapper = 16;
  z_stream *stream = memory_new(1, sizeof *stream);
  if (inflateInit2(stream, MAX_WBITS + gzip_wrapper) != Z_OK)
    memory_exhausted();
  return stream;
}

static const char *gzip_step(void *state, CodecStep *step) {
  z_stream *stream = state;
  stream->next_in = (Bytef *)step->from.data;
  stream->avail_in = (uInt)step->from.size;
  stream->next_out = (Bytef *)step->to;
  stream->avail_out = (uInt)step->room;
  int status = inflate(stream, Z_NO_FLUSH);
  advance(step, step->from.size - stream->avail_in, step->room - stream->avail_out);
  step->member_has_ended = status == Z_STREAM_END;
  if (status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR)
    return NULL;
  return stream->msg ? stream->msg : zError(status);
}

static void gzip_stop(void *state) {
  inflateEnd(state);
  free(state);
}

// pzstd starts with a frame that is there to be skipped.
static bool zstd_recognize(Str head) {
  const int any_skippable = 0xf0;
  return str_starts_with(head, STR("\x28\xb5\x2f\xfd")) ||
         (has_at(head, 1, STR("\x2a\x4d\x18")) && (head.data[0] & any_skippable) == 'P');
}

static void *zstd_start(void) {
  ZSTD_DCtx *context = ZSTD_createDCtx();
  if (!context)
    memory_exhausted();
  return context;
}

static const char *zstd_step(void *state, CodecStep *step) {
  ZSTD_inBuffer from = {step->from.data, step->from.size, 0};
  ZSTD_outBuffer to = {step->to, step->room, 0};
  size_t status = ZSTD_decompressStream(state, &to, &from);
  advance(step, from.pos, to.pos);
  step->member_has_ended = status == 0;
  return ZSTD_isError(status) ? ZSTD_getErrorName(status) : NULL;
}

static void zstd_stop(void *state) {
  ZSTD_freeDCtx(state);
}

// Text may start with "BZh" too, so the mark of the first block, or of the end, must follow.
static bool bzip2_recognize(Str head) {
  const size_t header_size = 4;
  return str_starts_with(head, STR("BZh")) &&
         (has_at(head, header_size, STR("1AY&SY")) ||
          has_at(head, header_size, STR("\x17\x72\x45\x38\x50\x90")));
}

static void *bzip2_start(void) {
  bz_stream *stream = memory_new(1, sizeof *stream);
  if (BZ2_bzDecompressInit(stream, 0, 0) != BZ_OK)
    memory_exhausted();
  return stream;
}

static const char *bzip2_step(void *state, CodecStep *step) {
  bz_stream *stream = state;
  stream->next_in = (char *)step->from.data;
  stream->avail_in = (unsigned)step->from.size;
  stream->next_out = step->to;
  stream->avail_out = (unsigned)step->room;
  int status = BZ2_bzDecompress(stream);
  advance(step, step->from.size - stream->avail_in, step->room - stream->avail_out);
  step->member_has_ended = status == BZ_STREAM_END;
  if (status == BZ_MEM_ERROR)
    memory_exhausted();
  return status < BZ_OK ? "a block is invalid or fails its checksum" : NULL;
}

static void bzip2_stop(void *state) {
  BZ2_bzDecompressEnd(state);
  free(state);
}

static bool xz_recognize(Str head) {
  return str_starts_with(head, STR("\3757zXZ\0"));
}

static void *xz_start(void) {
  lzma_stream *stream = memory_new(1, sizeof *stream);
  if (lzma_stream_decoder(stream, XZ_MEMORY_LIMIT, 0) != LZMA_OK)
    memory_exhausted();
  return stream;
}

static const char *xz_step(void *state, CodecStep *step) {
  lzma_stream *stream = state;
  stream->next_in = (const uint8_t *)step->from.data;
  stream->avail_in = step->from.size;
  stream->next_out = (uint8_t *)step->to;
  stream->avail_out = step->room;
  lzma_ret status = lzma_code(stream, LZMA_RUN);
  advance(step, step->from.size - stream->avail_in, step->room - stream->avail_out);
  step->member_has_ended = status == LZMA_STREAM_END;
  if (status == LZMA_OK || status == LZMA_STREAM_END || status == LZMA_BUF_ERROR)
    return NULL;
  return status == LZMA_MEMLIMIT_ERROR ? "it asks for more memory than the limit of 256 MiB"
                                       : "a block is invalid or fails its checksum";
}

static void xz_stop(void *state) {
  lzma_end(state);
  free(state);
}

static bool lz4_recognize(Str head) {
  return str_starts_with(head, STR("\x04\x22\x4d\x18"));
}

static void *lz4_start(void) {
  LZ4F_dctx *context;
  if (LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)))
    memory_exhausted();
  return context;
}

static const char *lz4_step(void *state, CodecStep *step) {
  size_t used = step->from.size, made = step->room;
  size_t status = LZ4F_decompress(state, step->to, &made, step->from.data, &used, NULL);
  if (LZ4F_isError(status))
    return LZ4F_getErrorName(status);
  advance(step, used, made);
  step->member_has_ended = status == 0;
  return NULL;
}

static void lz4_stop(void *state) {
  LZ4F_freeDecompressionContext(state);
}

static const Codec CODECS[] = {
    {"gzip", gzip_recognize, gzip_start, gzip_step, gzip_stop},
    {"zstd", zstd_recognize, zstd_start, zstd_step, zstd_stop},
    {"bzip2", bzip2_recognize, bzip2_start, bzip2_step, bzip2_stop},
    {"xz", xz_recognize, xz_start, xz_step, xz_stop},
    {"lz4", lz4_recognize, lz4_start, lz4_step, lz4_stop},
};

const Codec *codec_find(Str head) {
  for (size_t i = 0; i < COUNT_OF(CODECS); i++)
    if (CODECS[i].recognize(head))
      return &CODECS[i];
  return NULL;
}
