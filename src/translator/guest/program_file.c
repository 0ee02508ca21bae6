#include "translator/guest/program_file.h"

#include "translator/host/system.h"
#include "translator/protocol.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_at(int fd, void *to, size_t size, uint64_t offset) {
  return SYSTEM_CALL(SYS_pread64, fd, WORD(to), size, offset) == (int64_t)size;
}

static bool segment_is_sound(const Elf64_Phdr *segment, uint64_t file_size) {
  return segment->p_filesz <= segment->p_memsz &&
         (segment->p_vaddr - segment->p_offset) % PAGE_BYTES == 0 &&
         (segment->p_filesz == 0 ||
          (segment->p_offset <= file_size && segment->p_filesz <= file_size - segment->p_offset));
}

static ProgramKind read_elf(ProgramFile *file, uint64_t file_size) {
  const Elf64_Ehdr *header = &file->header;
  if (file_size < sizeof(Elf32_Ehdr))
    return PROGRAM_DAMAGED;
  if (header->e_machine != EM_X86_64 && header->e_machine != EM_386)
    return PROGRAM_FOREIGN;
  if (header->e_ident[EI_CLASS] == ELFCLASS32)
    return PROGRAM_32_BIT;
  if (header->e_type != ET_EXEC && header->e_type != ET_DYN)
    return PROGRAM_UNKNOWN;
  if (header->e_phentsize != sizeof(Elf64_Phdr) || header->e_phnum > SEGMENT_HEADER_LIMIT ||
      !read_at(file->fd, file->segments, header->e_phnum * sizeof(Elf64_Phdr), header->e_phoff))
    return PROGRAM_DAMAGED;

  bool has_loads = false;
  for (const Elf64_Phdr *segment = file->segments; segment < file->segments + header->e_phnum;
       segment++) {
    has_loads |= segment->p_type == PT_LOAD;
    if (segment->p_type == PT_LOAD && !segment_is_sound(segment, file_size))
      return PROGRAM_DAMAGED;
    if (segment->p_type != PT_INTERP)
      continue;
    if (segment->p_filesz >= sizeof file->loader ||
        !read_at(file->fd, file->loader, segment->p_filesz, segment->p_offset))
      return PROGRAM_DAMAGED;
    file->loader[segment->p_filesz] = '\0';
  }
  return has_loads ? PROGRAM_TRANSLATABLE : PROGRAM_DAMAGED;
}

static bool gains_rights(int fd, const struct stat *status) {
  // Set-gid without the group's execute bit asks for mandatory locking.
  const mode_t set_gid = S_ISGID | S_IXGRP;
  int64_t user = SYSTEM_CALL(SYS_geteuid, 0);
  return (status->st_mode & S_ISUID && status->st_uid != user) ||
         ((status->st_mode & set_gid) == set_gid &&
          status->st_gid != SYSTEM_CALL(SYS_getegid, 0)) ||
         (user != 0 && SYSTEM_CALL(SYS_fgetxattr, fd, WORD("security.capability")) > 0);
}

void program_file_read(ProgramFile *file, int fd) {
  struct stat status = {0};
  SYSTEM_CALL(SYS_fstat, fd, WORD(&status));
  file->fd = fd;
  file->gains_rights = gains_rights(fd, &status);
  file->loader[0] = '\0';
  memset(file->first_line, 0, sizeof file->first_line);
  int64_t size =
      SYSTEM_CALL(SYS_pread64, fd, WORD(file->first_line), sizeof file->first_line - 1, 0);
  if (memcmp(file->first_line, "#!", strlen("#!")) == 0)
    file->kind = PROGRAM_SCRIPT;
  else if (memcmp(file->header.e_ident, ELFMAG, SELFMAG) == 0)
    file->kind = read_elf(file, status.st_size);
  else if (strchr(file->first_line, '\n') || (int64_t)strlen(file->first_line) == size)
    file->kind = PROGRAM_TEXT; // As shells judge it: there is no null byte in the first line.
  else
    file->kind = PROGRAM_UNKNOWN;
}

int program_file_open(ProgramFile *file, int directory, const char *path, int flags) {
  char by_descriptor[sizeof "/proc/thread-self/fd/-2147483648"];
  if (flags & AT_EMPTY_PATH && !*path) {
    snprintf(by_descriptor, sizeof by_descriptor, "/proc/thread-self/fd/%d", directory);
    path = by_descriptor;
    flags = 0;
  }
  struct stat status = {0};
  int64_t result = SYSTEM_CALL(SYS_newfstatat, directory, WORD(path), WORD(&status),
                               flags & AT_SYMLINK_NOFOLLOW);
  if (result == 0 && !S_ISREG(status.st_mode))
    result = S_ISDIR(status.st_mode) ? -EISDIR : -EACCES;
  if (result == 0)
    result = SYSTEM_CALL(SYS_faccessat, directory, WORD(path), X_OK);
  if (result == 0)
    result = SYSTEM_CALL(SYS_openat, directory, WORD(path), O_RDONLY | O_CLOEXEC);
  if (result < 0)
    return (int)result;
  program_file_read(file, (int)result);
  return 0;
}

// As the kernel does it: the rest of the line, trimmed, is one argument.
bool program_file_interpreter(ProgramFile *file, char **interpreter, char **argument) {
  static const char BLANKS[] = " \t";
  char *line = file->first_line + strlen("#!");
  char *end = line + strcspn(line, "\n");
  while (end > line && strchr(BLANKS, end[-1]))
    end--;
  *end = '\0';
  *interpreter = line + strspn(line, BLANKS);
  char *gap = *interpreter + strcspn(*interpreter, BLANKS);
  *argument = *gap ? gap + strspn(gap, BLANKS) : NULL;
  *gap = '\0';
  return **interpreter;
}

const char *program_kind_description(ProgramKind kind) {
  switch (kind) {
  case PROGRAM_32_BIT:
    return "a 32-bit program, and quern counts only x86-64 ones";
  case PROGRAM_FOREIGN:
    return "built for another architecture, and quern counts only x86-64 programs";
  case PROGRAM_DAMAGED:
    return "a truncated or damaged ELF file";
  case PROGRAM_SCRIPT:
    return "a script whose \"#!\" lines name no program";
  default:
    return "neither an ELF executable nor a script that starts with \"#!\"";
  }
}
