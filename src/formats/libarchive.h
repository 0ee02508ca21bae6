// libarchive, loaded when it is first needed. It brings libxml2, ICU and the C++ library along,
// which would slow the start of every command.
#pragma once
#include <archive.h>
#include <archive_entry.h>

#define LIBARCHIVE_FILE "libarchive.so.13"

#define LIBARCHIVE_FUNCTIONS(EACH)                                                                 \
  EACH(entry_filetype)                                                                             \
  EACH(entry_pathname)                                                                             \
  EACH(entry_size)                                                                                 \
  EACH(entry_size_is_set)                                                                          \
  EACH(error_string)                                                                               \
  EACH(read_data_block)                                                                            \
  EACH(read_free)                                                                                  \
  EACH(read_new)                                                                                   \
  EACH(read_next_header)                                                                           \
  EACH(read_open_memory)                                                                           \
  EACH(read_set_format_option)                                                                     \
  EACH(read_support_format_zip)

// NOLINTNEXTLINE(bugprone-macro-parentheses): `name` is declared here
#define LIBARCHIVE_MEMBER(name) __typeof__(archive_##name) *name;

typedef struct {
  LIBARCHIVE_FUNCTIONS(LIBARCHIVE_MEMBER)
} Libarchive;

// Null if it is not installed.
const Libarchive *libarchive(void);
