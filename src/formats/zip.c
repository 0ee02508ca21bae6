#include "formats/zip.h"

#include "base/memory.h"
#include "formats/input_source.h"
#include "formats/libarchive.h"

#include <string.h>

typedef struct {
  Str name;
  size_t entry; // Among all of the archive's, folders included.
} Member;

struct Zip {
  Input *input;
  Str bytes;
  bool is_cut_short;
  VEC(Member) members;
  Arena arena;
};

typedef struct {
  struct archive *archive;
  bool may_be_cut_short;
  const void *block;
  size_t left;
  uint64_t room; // What is left of the size that the archive gives the member.
} MemberReader;

bool zip_recognize(Str head) {
  return str_starts_with(head, STR("PK\3\4")) || str_starts_with(head, STR("PK\5\6"));
}

// An archive ends with a record that a comment of at most 64 KiB may follow.
static bool has_end_record(Str bytes) {
  const size_t record_size = 22, reach = record_size + UINT16_MAX;
  const Str signature = STR("PK\5\6");
  size_t start = bytes.size > reach ? bytes.size - reach : 0;
  const char *record =
      memmem(bytes.data + start, bytes.size - start, signature.data, signature.size);
  return record && (size_t)(bytes.data + bytes.size - record) >= record_size;
}

// A failure here shows when the first entry is asked for.
static struct archive *start_archive(const Zip *zip) {
  struct archive *archive = libarchive()->read_new();
  if (!archive)
    memory_exhausted();
  libarchive()->read_support_format_zip(archive);
  libarchive()->read_set_format_option(archive, "zip", "mac-ext", NULL);
  libarchive()->read_open_memory(archive, zip->bytes.data, zip->bytes.size);
  return archive;
}

static bool fail_damaged(struct archive *archive, Error *error) {
  const char *cause = libarchive()->error_string(archive);
  return error_set(error, "the zip archive is damaged or encrypted (%.*s)",
                   cause ? (int)strcspn(cause, "\n") : 0, cause ? cause : "");
}

static bool list_members(Zip *zip, struct archive *archive, Error *error) {
  for (size_t number = 0;; number++) {
    struct archive_entry *entry;
    int status = libarchive()->read_next_header(archive, &entry);
    if (status == ARCHIVE_EOF || status < ARCHIVE_WARN)
      return status == ARCHIVE_EOF || (zip->is_cut_short && number) || fail_damaged(archive, error);
    Str name = str_from(libarchive()->entry_pathname(entry));
    if (libarchive()->entry_filetype(entry) != AE_IFDIR && !str_starts_with(name, STR("__MACOSX/")))
      VEC_PUSH(&zip->members, (Member){str_copy(&zip->arena, name), number});
  }
}

Zip *zip_open(Input *input, Error *error) {
  Str bytes;
  if (!libarchive()) {
    error_set(error, "%s: reading a zip archive needs " LIBARCHIVE_FILE "; install libarchive",
              input_name(input));
    return NULL;
  }
  if (!input_whole(input, &bytes, error))
    return NULL;
  Zip *zip = memory_new(1, sizeof *zip);
  *zip = (Zip){input, bytes, .is_cut_short = !has_end_record(bytes)};
  if (zip->is_cut_short)
    input_note_cut_short(input);
  struct archive *archive = start_archive(zip);
  if (!list_members(zip, archive, error)) {
    error_prefix(error, "%s: ", input_name(input));
    zip_close_pointed(&zip);
  }
  libarchive()->read_free(archive);
  return zip;
}

void zip_close_pointed(Zip **zip) {
  if (!*zip)
    return;
  VEC_FREE(&(*zip)->members);
  arena_free(&(*zip)->arena);
  free(*zip);
  *zip = NULL;
}

static Str member_name(const Zip *zip, size_t member) {
  return zip->members.items[member].name;
}

bool zip_find_member(const Zip *zip, const char *name, size_t *member) {
  for (*member = 0; *member < zip->members.count; ++*member) {
    const char *path = member_name(zip, *member).data, *slash = strrchr(path, '/');
    if (strcmp(slash ? slash + 1 : path, name) == 0)
      return true;
  }
  return false;
}

// archive_read_data() would drop what it had gathered before a cut.
static SourceState read_member(void *context, char *to, size_t *size, Error *cause) {
  MemberReader *reader = context;
  int status = ARCHIVE_OK;
  for (la_int64_t offset; status == ARCHIVE_OK && !reader->left;)
    status = libarchive()->read_data_block(reader->archive, &reader->block, &reader->left, &offset);
  // libarchive compares the sizes only at the end, which in a bomb is hours away.
  if (status == ARCHIVE_OK && reader->left > reader->room) {
    *size = 0;
    error_set(cause, "it unpacks to more than the size that the zip archive gives it");
    return SOURCE_HAS_FAILED;
  }
  if (status == ARCHIVE_OK) {
    *size = *size < reader->left ? *size : reader->left;
    memcpy(to, reader->block, *size);
    reader->block = (const char *)reader->block + *size;
    reader->left -= *size;
    reader->room -= *size;
    return SOURCE_HAS_MORE;
  }
  *size = 0;
  if (status == ARCHIVE_EOF)
    return SOURCE_HAS_ENDED;
  fail_damaged(reader->archive, cause);
  return reader->may_be_cut_short ? SOURCE_IS_CUT_SHORT : SOURCE_HAS_FAILED;
}

static void close_member(void *context) {
  libarchive()->read_free(((MemberReader *)context)->archive);
  free(context);
}

static bool seek_entry(MemberReader *reader, size_t number, Error *error) {
  struct archive_entry *entry = NULL;
  for (size_t i = 0; i <= number; i++)
    if (libarchive()->read_next_header(reader->archive, &entry) < ARCHIVE_WARN)
      return fail_damaged(reader->archive, error);
  reader->room = libarchive()->entry_size_is_set(entry) ? (uint64_t)libarchive()->entry_size(entry)
                                                        : INPUT_SIZE_LIMIT;
  return reader->room <= INPUT_SIZE_LIMIT || error_set(error, INPUT_TOO_LARGE);
}

Input *zip_open_member(Zip *zip, size_t member, Error *error) {
  Str name =
      str_format(&zip->arena, "%s (%s)", input_name(zip->input), member_name(zip, member).data);
  MemberReader *reader = memory_new(1, sizeof *reader);
  *reader =
      (MemberReader){start_archive(zip),
                     .may_be_cut_short = zip->is_cut_short && member + 1 == zip->members.count};
  if (!seek_entry(reader, zip->members.items[member].entry, error)) {
    error_prefix(error, "cannot read %s: ", name.data);
    close_member(reader);
    return NULL;
  }
  InputOrigin origin = {name.data, input_path(zip->input), *input_options(zip->input)};
  return input_open_source((InputSource){read_member, .close = close_member, .context = reader},
                           origin, error);
}
