#include "symbols/memory_image.h"

#include "base/memory.h"

#include <elf.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 4096, MOST_PADDING_PAGES = 4, MOST_SEGMENTS = 64, LARGEST_IMAGE = 256 << 20 };

typedef struct {
  MemoryReader *read;
  void *context;
  uint64_t bias;
  Elf64_Ehdr header;
  Elf64_Phdr segments[MOST_SEGMENTS];
  char *bytes;
  size_t size;
} Image;

// Some linkers load the code a page or so further on than it lies in the file.
static bool find_headers(Image *image, uint64_t start) {
  Elf64_Ehdr *header = &image->header;
  for (int i = 0; i <= MOST_PADDING_PAGES; i++, start -= PAGE) {
    if (image->read(image->context, start, header, sizeof *header) != sizeof *header ||
        memcmp(header->e_ident, ELFMAG, SELFMAG) != 0)
      continue;
    size_t size = header->e_phnum * sizeof *image->segments;
    image->bias = header->e_type == ET_DYN ? start : 0;
    return header->e_ident[EI_CLASS] == ELFCLASS64 && size <= sizeof image->segments &&
           image->read(image->context, start + header->e_phoff, image->segments, size) == size;
  }
  return false;
}

static bool read_segments(Image *image) {
  const Elf64_Phdr *end = image->segments + image->header.e_phnum;
  image->size = sizeof image->header;
  for (const Elf64_Phdr *segment = image->segments; segment < end; segment++) {
    if (segment->p_offset > LARGEST_IMAGE || segment->p_filesz > LARGEST_IMAGE)
      return false;
    if (segment->p_offset + segment->p_filesz > image->size)
      image->size = segment->p_offset + segment->p_filesz;
  }
  image->bytes = memory_new(image->size, 1);
  for (const Elf64_Phdr *segment = image->segments; segment < end; segment++)
    if (segment->p_type == PT_LOAD)
      image->read(image->context, image->bias + segment->p_vaddr, image->bytes + segment->p_offset,
                  segment->p_filesz);
  return true;
}

// glibc's loader has added the bias to the addresses in the dynamic section.
static void restore_dynamic_section(Image *image, const Elf64_Phdr *segment) {
  for (size_t at = 0; at + sizeof(Elf64_Dyn) <= segment->p_filesz; at += sizeof(Elf64_Dyn)) {
    Elf64_Dyn entry;
    memcpy(&entry, image->bytes + segment->p_offset + at, sizeof entry);
    if (entry.d_un.d_ptr >= image->bias)
      entry.d_un.d_ptr -= image->bias;
    memcpy(image->bytes + segment->p_offset + at, &entry, sizeof entry);
  }
}

int memory_image_store(const void *bytes, size_t size) {
  int fd = memfd_create("quern-image", MFD_CLOEXEC);
  if (fd < 0 || write(fd, bytes, size) == (ssize_t)size)
    return fd;
  close(fd);
  return -1;
}

int memory_image_open(MemoryReader *read, void *context, uint64_t start) {
  Image image = {.read = read, .context = context};
  if (!find_headers(&image, start) || !read_segments(&image))
    return -1;
  for (size_t i = 0; i < image.header.e_phnum; i++)
    if (image.segments[i].p_type == PT_DYNAMIC)
      restore_dynamic_section(&image, &image.segments[i]);
  image.header.e_shoff = image.header.e_shnum = image.header.e_shstrndx = 0;
  memcpy(image.bytes, &image.header, sizeof image.header);
  int fd = memory_image_store(image.bytes, image.size);
  free(image.bytes);
  return fd;
}
