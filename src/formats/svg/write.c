#include "formats/svg/write.h"

#include "base/decimal.h"
#include "formats/picture.h"
#include "formats/svg/flames.h"
#include "query/call_paths.h"
#include "query/names.h"

#include <glib.h>

// In pixels. A browser stretches the picture to its window.
enum { WIDTH = 1200, MARGIN = 10, ROW_HEIGHT = 18, LINE_HEIGHT = 18, LEAST_LABELLED = 24 };
enum { LABEL_COLUMNS = 120, TITLE_COLUMNS = 400, CAPTION_COLUMNS = 170 };
enum { PERCENT = 100, SHADES = 5, NO_FUNCTION_COLOUR = 0xdddddd, NEGATIVE_COLOUR = 0xb9b3f0 };

// Each box is an <svg> of its own, which clips its label. The script reads only their geometry.
static const char STYLE_AND_SCRIPT[] =
    "<style>\n"
    ":root { width: 100%; }\n"
    "text { font: 12px sans-serif; fill: #1a1a1a; }\n"
    ".subject { font-size: 15px; font-weight: bold; }\n"
    ".note { fill: #595959; }\n"
    ".box { cursor: pointer; }\n"
    ".box rect { stroke: #fff; stroke-width: 0.6; }\n"
    ".box:hover rect { stroke: #000; stroke-width: 2; }\n"
    ".narrow text { display: none; }\n"
    "</style>\n"
    "<script><![CDATA[\n"
    "addEventListener('load', () => {\n"
    "  const boxes = [...document.querySelectorAll('.box')].map((element) => {\n"
    "    const [x, y, width] = ['x', 'y', 'width'].map((name) =>\n"
    "      parseFloat(element.getAttribute(name)));\n"
    "    return { element, x, y, width };\n"
    "  });\n"
    "  const holds = (outer, inner) => {\n"
    "    const middle = inner.x + inner.width / 2;\n"
    "    return outer.y <= inner.y && middle > outer.x && middle < outer.x + outer.width;\n"
    "  };\n"
    "  const zoom = (focus) => {\n"
    "    for (const box of boxes) {\n"
    "      const isInside = holds(focus, box);\n"
    "      const width = isInside ? box.width / focus.width : holds(box, focus) ? 1 : 0;\n"
    "      const x = isInside ? (box.x - focus.x) / focus.width : 0;\n"
    "      box.element.setAttribute('x', `${100 * x}%`);\n"
    "      box.element.setAttribute('width', `${100 * width}%`);\n"
    "      box.element.classList.toggle('narrow', width * innerWidth < 24);\n"
    "    }\n"
    "  };\n"
    "  for (const box of boxes) box.element.addEventListener('click', () => zoom(box));\n"
    "});\n"
    "]]></script>\n";

typedef VEC(Str) Lines;

Contents svg_cannot_hold(const Profile *profile) {
  AUTO_FLAMES Flames flames;
  flames_init(&flames, profile);
  return (flames.is_pruned ? CONTENT_SMALL_FUNCTIONS : 0) | losses_of_paths(profile);
}

static void write_text(Str text, size_t most_columns, FILE *stream) {
  AUTO_ARENA Arena scratch = {0};
  g_autofree char *escaped =
      g_markup_escape_text(picture_text(&scratch, text, most_columns).data, -1);
  fputs(escaped, stream);
}

static Lines make_notes(Flames *flames) {
  const Profile *profile = flames->graph.profile;
  Arena *arena = &flames->arena;
  Lines notes = {0};
  VEC_PUSH(&notes, str_format(arena,
                              "%s in all. Callers are above their callees, and colours are of "
                              "objects. Click a box to zoom, and the top one to go back.",
                              picture_total(arena, &flames->graph).data));
  if (!flames->tree.is_exact && profile->calls.count)
    VEC_PUSH(&notes,
             STR("Estimate: the profile has no stacks, so these paths come from its call "
                 "graph. Some may never have run, and they skip the rounds of a recursion."));
  if (*flames->graph.is_signed)
    VEC_PUSH(&notes, STR("Violet boxes have negative costs. Widths ignore signs."));
  for (size_t i = 0; i < profile->warnings.count && i < PICTURE_MOST_WARNINGS; i++)
    VEC_PUSH(&notes, str_format(arena, "Warning: %s",
                                profile_string(profile, profile->warnings.items[i]).data));
  return notes;
}

static void write_caption(const char *class, size_t line, Str text, FILE *stream) {
  fprintf(stream, "<text class=\"%s\" x=\"%d\" y=\"%zu\">", class, MARGIN,
          (line + 1) * LINE_HEIGHT + MARGIN / 2);
  write_text(text, CAPTION_COLUMNS, stream);
  fputs("</text>\n", stream);
}

// Shades tell neighbours apart.
static uint32_t choose_colour(const TreeNode *node, const Row *row, uint32_t of_object) {
  const double palest = 0.42, step = 0.07;
  if (*node->cost < 0)
    return NEGATIVE_COLOUR;
  if (node->function >= MERGED_FUNCTION)
    return NO_FUNCTION_COLOUR;
  return picture_tint(of_object, palest + step * (row->name.size % SHADES));
}

static void write_title(const Graph *graph, const Row *row, FILE *stream) {
  AUTO_ARENA Arena scratch = {0};
  fputs("<title>", stream);
  write_text(row->full_name.size ? row->full_name : row->name, TITLE_COLUMNS, stream);
  fprintf(stream, "%s\n%s, self %s", row->inlined ? " (inlined)" : "",
          picture_cost(&scratch, graph, *row->inclusive, row->estimates & ESTIMATE_INCLUSIVE).data,
          picture_cost(&scratch, graph, *row->self, row->estimates & ESTIMATE_SELF).data);
  if (row->calls > 0)
    fprintf(stream, ", %s call%s", decimal_grouped(row->calls, 0).text, row->calls > 1 ? "s" : "");
  if (row->file.size || row->object.size) {
    fputc('\n', stream);
    write_text(name_of_path(row->file.size ? row->file : row->object), TITLE_COLUMNS, stream);
  }
  if (row->file.size && row->line)
    fprintf(stream, ":%u", row->line);
  fputs("</title>", stream);
}

static void write_share(const char *name, double share, FILE *stream) {
  char text[G_ASCII_DTOSTR_BUF_SIZE];
  fprintf(stream, " %s=\"%s%%\"", name,
          g_ascii_formatd(text, sizeof text, "%.5f", PERCENT * share));
}

static void write_box(Flames *flames, size_t index, const uint32_t *colours, FILE *stream) {
  const TreeNode *node = &flames->tree.nodes[index];
  Box box = flames->boxes[index];
  Row row = call_paths_row(&flames->arena, &flames->graph, node, NULL);
  fprintf(stream, "<svg class=\"box%s\"", box.width * WIDTH < LEAST_LABELLED ? " narrow" : "");
  write_share("x", box.left, stream);
  write_share("width", box.width, stream);
  fprintf(stream, " y=\"%u\" height=\"%d\">", node->depth * ROW_HEIGHT, ROW_HEIGHT);
  write_title(&flames->graph, &row, stream);
  fprintf(stream, "<rect width=\"100%%\" height=\"100%%\" rx=\"2\" fill=\"#%06x\"/>",
          choose_colour(node, &row, colours[box.object]));
  fputs("<text x=\"4\" y=\"13\">", stream);
  write_text(row.name, LABEL_COLUMNS, stream);
  fputs("</text></svg>\n", stream);
}

bool svg_write(const Profile *profile, FILE *stream, Error *error) {
  (void)error;
  AUTO_FLAMES Flames flames;
  flames_init(&flames, profile);
  AUTO_VEC Lines notes = make_notes(&flames);
  Str subject = picture_subject(profile).size ? picture_subject(profile) : STR("Flame graph");
  size_t top = (notes.count + 2) * LINE_HEIGHT, height = ((size_t)flames.depth + 1) * ROW_HEIGHT;
  fprintf(stream,
          "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
          "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%zu\">\n%s"
          "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n",
          WIDTH, top + height + MARGIN, STYLE_AND_SCRIPT);
  write_caption("subject", 0, subject, stream);
  for (size_t i = 0; i < notes.count; i++)
    write_caption("note", i + 1, notes.items[i], stream);
  fprintf(stream, "<svg x=\"0.8%%\" y=\"%zu\" width=\"98.4%%\" height=\"%zu\">\n", top, height);
  const uint32_t *colours = picture_object_colours(&flames.arena, &flames.graph);
  for (size_t i = 0; i < flames.tree.count; i++)
    if (flames.boxes[i].width > 0)
      write_box(&flames, i, colours, stream);
  fputs("</svg>\n</svg>\n", stream);
  return true;
}
