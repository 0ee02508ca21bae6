#include "harness.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

void harness_fault(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  dprintf(STDERR_FILENO, "FAULT: ");
  vdprintf(STDERR_FILENO, format, arguments);
  dprintf(STDERR_FILENO, "\n");
  va_end(arguments);
  abort();
}

const char *harness_executable(void) {
  return access("program.exe", R_OK) == 0 ? "program.exe" : NULL;
}

MemoryFile memory_file_of(Str content) {
  MemoryFile file = {.descriptor = memfd_create("fuzz", MFD_CLOEXEC)};
  if (file.descriptor < 0 ||
      (content.size && pwrite(file.descriptor, content.data, content.size, 0) < 0))
    harness_fault("cannot make a file in memory");
  snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.descriptor);
  return file;
}

void memory_file_close(MemoryFile *file) {
  close(file->descriptor);
}
