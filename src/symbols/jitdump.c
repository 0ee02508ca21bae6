#include "symbols/jitdump.h"

#include "base/map.h"
#include "symbols/cursor.h"

#include <glib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAGIC = 0x4a695444, FLAG_TICKS = 1, RECORD_SIZE_LIMIT = 64 * 1024 * 1024 };
enum { CODE_LOAD = 0, CODE_MOVE = 1, CODE_LINES = 2 };

// V8, known by its padding, adds the size of an ELF header to the address of each line.
static const uint32_t V8_PADDING = 0xdeadbeef;
enum { V8_LINE_SHIFT = 0x40 };

typedef struct {
  uint32_t magic, version, size, machine, padding, process_id;
  uint64_t time, flags;
} FileHeader;

typedef struct {
  uint64_t address, size, index;
} Load; // The name and the code follow.

typedef struct {
  uint64_t old_address, address, size, index;
} Move;

typedef struct {
  uint32_t kind, size;
  uint64_t time;
  union {
    struct {
      uint32_t process_id, thread_id;
      uint64_t virtual_address;
      union {
        Load load;
        Move move;
      };
    };
    struct {
      uint64_t address, count;
    } lines; // The entries follow.
  };
} Record;

enum {
  HEADER_SIZE = offsetof(Record, process_id),
  LOAD_SIZE = offsetof(Record, load) + sizeof(Load),
  MOVE_SIZE = offsetof(Record, move) + sizeof(Move),
  LINES_SIZE = offsetof(Record, lines.count) + sizeof(uint64_t),
};

typedef struct {
  const Jitdump *dump;
  uint64_t at, next, end, until;
  Record record;
  uint64_t lines_at, lines_address;
  uint32_t first_writer;
  bool is_damaged;
} Reader;

// Every load, by its index. Few runtimes move code, so this is made at the first move.
typedef struct {
  Map by_index;
  VEC(JitRange) ranges;
  bool is_made;
} Loads;

bool jitdump_is_named(const char *path) {
  g_autofree char *name = g_path_get_basename(path);
  return g_pattern_match_simple("jit-*.dump*", name);
}

static size_t least_size(uint32_t kind) {
  static const size_t SIZES[] = {
      [CODE_LOAD] = LOAD_SIZE, [CODE_MOVE] = MOVE_SIZE, [CODE_LINES] = LINES_SIZE};
  return kind < G_N_ELEMENTS(SIZES) ? SIZES[kind] : HEADER_SIZE;
}

static bool read_record(Reader *reader) {
  Record *record = &reader->record;
  reader->at = reader->next;
  if (reader->at >= reader->end ||
      pread(reader->dump->fd, record, sizeof *record, (off_t)reader->at) < HEADER_SIZE ||
      record->size > reader->end - reader->at)
    return false;
  // A runtime that writes through a mapping leaves zeroes after its last record.
  reader->is_damaged = record->size < least_size(record->kind) && (record->size || record->time);
  reader->next += record->size;
  return record->size >= least_size(record->kind);
}

// Goes on to the process's next load or move.
static bool next_code(Reader *reader, JitRange *range) {
  for (const Record *record = &reader->record; read_record(reader);) {
    if (record->kind == CODE_LINES) {
      reader->lines_at = reader->at;
      reader->lines_address = record->lines.address;
    }
    if (record->kind != CODE_LOAD && record->kind != CODE_MOVE)
      continue;
    uint64_t lines_at = reader->lines_address == record->load.address ? reader->lines_at : 0;
    *range = (JitRange){record->load.address, record->load.size, reader->at, lines_at, 0};
    if (record->kind == CODE_LOAD)
      reader->lines_at = 0;
    if (!reader->first_writer)
      reader->first_writer = record->process_id;
    if (record->process_id == reader->dump->process_id ||
        (record->process_id == reader->first_writer && record->time <= reader->until))
      return true;
  }
  return false;
}

static JitRange moved_range(Loads *loads, Reader from_start, const Move *move) {
  for (JitRange range; !loads->is_made && next_code(&from_start, &range);)
    if (from_start.record.kind == CODE_LOAD)
      *map_slot(&loads->by_index, (MapKey){from_start.record.load.index, 0}) =
          (uint32_t)VEC_PUSH(&loads->ranges, range);
  loads->is_made = true;
  uint32_t id = map_get(&loads->by_index, (MapKey){move->index, 0});
  JitRange range = id < loads->ranges.count ? loads->ranges.items[id] : (JitRange){0};
  range.start = move->address;
  return range;
}

static bool read_header(const Jitdump *dump, FileHeader *header) {
  return pread(dump->fd, header, sizeof *header, 0) == sizeof *header && header->magic == MAGIC &&
         header->size >= sizeof *header;
}

bool jitdump_find(const Jitdump *dump, uint32_t log, JitQuery *queries, size_t count) {
  FileHeader header;
  struct stat status;
  if (fstat(dump->fd, &status) != 0 || !read_header(dump, &header))
    return false;
  bool uses_ticks = header.flags & FLAG_TICKS;
  const Reader start = {.dump = dump,
                        .next = header.size,
                        .end = (uint64_t)status.st_size,
                        .until = uses_ticks ? dump->until_ticks : dump->until_ns};
  Reader reader = start;
  Loads loads = {0};
  JitSweep *sweep = jit_sweep_start(queries, count, uses_ticks);
  for (JitRange range; next_code(&reader, &range);) {
    if (reader.record.kind == CODE_MOVE)
      range = moved_range(&loads, start, &reader.record.move);
    range.log = log;
    jit_sweep_add(sweep, reader.record.time, range);
  }
  jit_sweep_finish(sweep);
  map_free(&loads.by_index);
  VEC_FREE(&loads.ranges);
  return !reader.is_damaged;
}

// Returns what follows the record's fixed fields. The file may have changed since it was swept.
static Cursor read_tail(const Jitdump *dump, uint64_t at, uint32_t kind, Record *record,
                        Arena *arena) {
  *record = (Record){0};
  size_t fixed = least_size(kind);
  if (pread(dump->fd, record, fixed, (off_t)at) != (ssize_t)fixed || record->kind != kind ||
      record->size <= fixed || record->size > RECORD_SIZE_LIMIT)
    return cursor_over("", 0);
  char *tail = arena_new(arena, record->size - fixed, 1);
  ssize_t size = pread(dump->fd, tail, record->size - fixed, (off_t)(at + fixed));
  return cursor_over(tail, size > 0 ? (size_t)size : 0);
}

JitCode jitdump_code(const Jitdump *dump, const JitRange *range, Arena *arena) {
  Record record;
  Cursor tail = read_tail(dump, range->record, CODE_LOAD, &record, arena);
  JitCode code = {.name = str_from(cursor_string(&tail))};
  if (cursor_left(&tail) >= range->size)
    code.bytes = (Str){(const char *)tail.at, range->size};
  return code;
}

// Some versions of V8 write stray bytes for the name of a script.
static bool is_text(Str name) {
  for (size_t i = 0; i < name.size; i++)
    if (g_ascii_iscntrl(name.data[i]))
      return false;
  return name.size && g_utf8_validate_len(name.data, name.size, NULL);
}

JitLines jitdump_lines(const Jitdump *dump, const JitRange *range, Arena *arena) {
  JitLines lines = {0};
  FileHeader header;
  if (!range->lines || !read_header(dump, &header))
    return lines;
  Record record;
  Cursor tail = read_tail(dump, range->lines, CODE_LINES, &record, arena);
  uint64_t start = record.lines.address + (header.padding == V8_PADDING ? V8_LINE_SHIFT : 0);
  for (uint64_t i = 0; i < record.lines.count && !tail.failed; i++) {
    JitLine line = {.offset = cursor_unsigned(&tail, sizeof(uint64_t)) - start};
    line.line = (uint32_t)cursor_unsigned(&tail, sizeof(uint32_t));
    cursor_unsigned(&tail, sizeof(uint32_t)); // The column.
    line.file = str_from(cursor_string(&tail));
    if (!tail.failed && line.offset < range->size && is_text(line.file))
      VEC_PUSH(&lines, line);
  }
  return lines;
}
