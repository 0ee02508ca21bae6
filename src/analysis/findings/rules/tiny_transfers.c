// Many system calls that each read or write a few bytes. Their cost is the kernel's, which is not
// counted, so the share rests on a stated guess.
#include "analysis/findings/inquiry.h"

static const double LEAST_SHARE = 0.10, MOSTLY = 0.9;

// A low figure for entering the kernel, finding the file and coming back.
enum { KERNEL_INSTRUCTIONS = 1000, FEWEST_CALLS = 1000 };

typedef struct {
  OwnPlace place;
  double count, small_count, bytes;
} Line;

typedef VEC(Line) Lines;

static Lines add_up_lines(const Inquiry *inquiry, uint32_t direction) {
  Lines lines = {0};
  VEC_RESERVE(&lines, 1);
  AUTO_MAP Map ids = {0};
  VEC_EACH (transfer, &inquiry->profile->transfers) {
    OwnPlace place;
    if ((transfer->flags & TRANSFER_IS_WRITE) != direction ||
        !own_place_at(&inquiry->state->own, transfer->site, &place))
      continue;
    uint32_t *id = map_slot(&ids, (MapKey){map_pack(place.file, place.line), place.function});
    if (*id == MAP_ABSENT)
      *id = (uint32_t)VEC_PUSH(&lines, (Line){.place = place});
    lines.items[*id].count += (double)transfer->count;
    lines.items[*id].small_count += (double)transfer->small_count;
    lines.items[*id].bytes += (double)transfer->bytes;
  }
  return lines;
}

static void find_tiny(Inquiry *inquiry, uint32_t direction) {
  double all_calls = 0;
  VEC_EACH (transfer, &inquiry->profile->transfers)
    all_calls += (double)transfer->count;
  double each = inquiry_share_of_count(inquiry, KERNEL_INSTRUCTIONS);
  AUTO_VEC Lines lines = add_up_lines(inquiry, direction);
  VEC_EACH (line, &lines) {
    double share = line->small_count * each / (1 + all_calls * each);
    if (line->small_count < FEWEST_CALLS || line->small_count < MOSTLY * line->count ||
        line->bytes > SMALL_TRANSFER_BYTES * line->count || share < LEAST_SHARE)
      continue;
    const char *bytes = inquiry_count(inquiry, line->bytes / line->count);
    Str evidence = str_format(
        inquiry->arena,
        "%s system calls %s %s byte%s each on average. The kernel's work is not measured: the "
        "share supposes %s instructions for each call.",
        inquiry_count(inquiry, line->count), direction ? "write" : "read", bytes,
        str_equal(str_from(bytes), STR("1")) ? "" : "s",
        inquiry_count(inquiry, KERNEL_INSTRUCTIONS));
    inquiry_report(inquiry, (Suspicion){line->place.location, share, true, evidence,
                                        .whole = "the work, with the kernel's"});
  }
}

static void find_reads(Inquiry *inquiry) {
  find_tiny(inquiry, 0);
}

static void find_writes(Inquiry *inquiry) {
  find_tiny(inquiry, TRANSFER_IS_WRITE);
}

const Rule TINY_READS_RULE = {
    .kind = "tiny-reads",
    .title = "Many tiny reads",
    .remedy = "Read through a buffer of some kilobytes, as fread, getc and BufReader do.",
    .needs_no_source = true,
    .is_of_kernel = true,
    .find = find_reads,
};

const Rule TINY_WRITES_RULE = {
    .kind = "tiny-writes",
    .title = "Many tiny writes",
    .remedy = "Write through a buffer, as fwrite and BufWriter do, and flush it only at the end. "
              "std::endl flushes, and so does each line sent to a terminal.",
    .needs_no_source = true,
    .is_of_kernel = true,
    .find = find_writes,
};
