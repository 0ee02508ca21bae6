#include "symbols/process/kallsyms.h"

#include "base/radix.h"
#include "symbols/by_address.h"

#include <glib.h>
#include <string.h>

// No function is longer; the bound is for the last symbol of a module.
enum { LONGEST_FUNCTION = 1024 * 1024 };

static void read_symbol(Kallsyms *table, char *line) {
  uint64_t address = strtoull(line, &line, HEXADECIMAL);
  if (!address || line[0] != ' ' || !line[1] || line[2] != ' ')
    return;
  bool is_code = strchr("tTwW", line[1]);
  char *rest = line + strlen(" T ");
  const char *name = strsep(&rest, "\t");
  // Arm marks runs of code and data with names such as "$x".
  if (*name && *name != '$')
    VEC_PUSH(&table->symbols, (KernelSymbol){address, name, rest ? rest : "", is_code});
}

bool kallsyms_read(Kallsyms *table, const char *path) {
  kallsyms_free(table);
  if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
      !g_file_get_contents(path, &table->text, NULL, NULL))
    return false;
  for (char *rest = table->text; rest;)
    read_symbol(table, strsep(&rest, "\n"));
  SORT_BY_ADDRESS(&table->symbols);
  return kallsyms_address(table, "", NULL) != 0;
}

void kallsyms_free(Kallsyms *table) {
  g_free(g_steal_pointer(&table->text));
  VEC_FREE(&table->symbols);
}

uint64_t kallsyms_address(const Kallsyms *table, const char *module, const char *name) {
  VEC_EACH (symbol, &table->symbols)
    if (!strcmp(symbol->module, module) && (name ? !strcmp(symbol->name, name) : symbol->is_code))
      return symbol->address;
  return 0;
}

// Among aliases the last one is taken, as perf does.
const KernelSymbol *kallsyms_find(const Kallsyms *table, const char *module, uint64_t address) {
  size_t after = FIND_BY_ADDRESS(&table->symbols, address + 1);
  const KernelSymbol *symbol = after ? &table->symbols.items[after - 1] : NULL;
  return symbol && symbol->is_code && address - symbol->address < LONGEST_FUNCTION &&
                 (!module || !strcmp(symbol->module, module)) && strcmp(symbol->name, "_etext") != 0
             ? symbol
             : NULL;
}
