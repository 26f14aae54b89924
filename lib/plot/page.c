#include "plot/page.h"

#include <stdarg.h>
#include <string.h>

#include "base/mem.h"
#include "io/escape.h"

static const char head[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<link rel=\"icon\" href=\"data:,\">\n<style>\n"
    "body { font: 15px/1.45 sans-serif; color: #222; background: white; max-width: 1140px;\n"
    "       margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }\n"
    "h1 { margin-bottom: 0 }\n"
    "h1 + p { margin-top: .3em }\n"
    "h2 { margin-top: 1.8em; border-bottom: 1px solid #ccc }\n"
    "svg { display: block; max-width: 100%; height: auto; margin: 1em 0 }\n"
    ".answer, .warning { padding: .6em 1em; border-left: 4px solid }\n"
    ".answer { font-size: 17px; background: #e8f3fa; border-color: #0072b2 }\n"
    ".warning { background: #fdf3e0; border-color: #e69f00 }\n"
    ".table { overflow: auto; max-height: 44em; margin: 1em 0 }\n"
    ".row { display: flex; flex-wrap: wrap; gap: 0 1em; align-items: stretch }\n"
    ".row > svg { margin: 0; align-self: start }\n"
    ".box { flex: 1 1 22em; min-width: 0 }\n"
    ".box > * { margin: .5em 0 }\n"
    ".fact { flex: 1 1 12em; margin: .2em 0; padding: .5em 1em; background: #f5f5f5 }\n"
    ".fact strong { display: block; font-size: 24px }\n"
    ".alert { background: #fdf3e0; box-shadow: inset 4px 0 #e69f00 }\n"
    "table { border-collapse: collapse; font-size: 14px; white-space: nowrap }\n"
    "th, td { padding: .2em .7em; text-align: left }\n"
    "th { position: sticky; top: 0; background: #e4e4e4 }\n"
    "tr:nth-child(odd) { background: #f5f5f5 }\n"
    ".r { text-align: right; font-variant-numeric: tabular-nums }\n"
    "</style>\n";

static void add_element(struct buf *out, const char *tag, const char *class, const char *text)
{
    buf_printf(out, "<%s", tag);
    if (class)
        buf_printf(out, " class=\"%s\"", class);
    buf_add_byte(out, '>');
    escape_xml(out, text);
    buf_printf(out, "</%s>", tag);
}

void page_begin(struct buf *out, const char *title)
{
    buf_add_text(out, head);
    add_element(out, "title", NULL, title);
    buf_add_text(out, "\n<body>\n");
    add_element(out, "h1", NULL, title);
    buf_add_byte(out, '\n');
}

void page_end(struct buf *out)
{
    buf_add_text(out, "</body>\n</html>\n");
}

void page_add(struct buf *out, enum page_style style, const char *format, ...)
{
    static const char *const classes[] = {[PAGE_ANSWER] = "answer", [PAGE_WARNING] = "warning"};
    va_list args;
    va_start(args, format);
    AUTO_FREE char *text = mem_vprintf(format, args);
    va_end(args);
    add_element(out, style == PAGE_HEADING ? "h2" : "p", classes[style], text);
    buf_add_byte(out, '\n');
}

void page_open(struct buf *out, enum page_group group)
{
    buf_printf(out, "<div class=\"%s\">\n", group == PAGE_ROW ? "row" : "box");
}

void page_close(struct buf *out)
{
    buf_add_text(out, "</div>\n");
}

void page_add_fact(struct buf *out, struct page_fact fact)
{
    buf_printf(out, "<p class=\"fact%s\">", fact.is_alert ? " alert" : "");
    escape_xml(out, fact.label);
    buf_add_byte(out, ' ');
    add_element(out, "strong", NULL, fact.value);
    buf_add_byte(out, ' ');
    escape_xml(out, fact.detail);
    buf_add_text(out, "</p>\n");
}

void page_add_table(struct buf *out, struct text_table *table)
{
    size_t columns = strlen(table->layout);
    buf_add_text(out, "<div class=\"table\"><table>\n");
    for (size_t row = 0; row < table->count; row += columns) {
        buf_add_text(out, "<tr>");
        for (size_t i = 0; i < columns; i++) {
            add_element(out, row ? "td" : "th", table->layout[i] == 'r' ? "r" : NULL,
                        table->cells[row + i]);
            free(table->cells[row + i]);
        }
        buf_add_text(out, "</tr>\n");
    }
    buf_add_text(out, "</table></div>\n");
    free(table->cells);
    *table = (struct text_table){.layout = table->layout};
}
