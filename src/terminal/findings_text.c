#include "terminal/findings_text.h"

#include "base/memory.h"
#include "terminal/text_table.h"

static void print_line(Terminal *terminal, const OwnPlace *place, SourceText *source) {
  Str text = source_text_trimmed(source, place->file, place->line);
  if (!text.size)
    return;
  const TextColumn columns[] = {{0}, {.cut = CUT_END, .least_width = 1}};
  TextTable table = {.terminal = terminal, .columns = columns, .column_count = COUNT_OF(columns)};
  Str number = str_format(&terminal->arena, "  %4u", place->line);
  text_table_add(&table, (Cell[]){{.text = number, .style = STYLE_DIM}, {.text = text}});
  text_table_print(&table);
}

void findings_print(Terminal *terminal, const Findings *findings, SourceText *source) {
  for (size_t i = 0; i < findings->count; i++) {
    const Finding *finding = &findings->items[i];
    fputc('\n', terminal->stream);
    terminal_say(terminal, STYLE_BOLD, "Finding %zu. %s", i + 1,
                 finding_headline(&terminal->arena, source->profile, finding).data);
    print_line(terminal, &finding->place, source);
    terminal_say(terminal, STYLE_PLAIN, "  %s", finding->evidence.data);
    terminal_say(terminal, STYLE_PLAIN, "  Remedy: %s", finding->remedy.data);
  }
}
