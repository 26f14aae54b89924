#include "plot/svg.h"

#include <stdarg.h>
#include <string.h>

#include "base/mem.h"
#include "io/escape.h"

#define LETTER_WIDTH 6.8

void svg_begin(struct buf *out, double width, double height, const char *title)
{
    buf_printf(out,
               "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" height=\"%.0f\" "
               "viewBox=\"0 0 %.0f %.0f\" font-family=\"sans-serif\" font-size=\"12\" "
               "fill=\"#222\">\n<title>",
               width, height, width, height);
    escape_xml(out, title);
    buf_add_text(out, "</title>\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n");
    svg_text(out, 24, 30, "font-size=\"16\" font-weight=\"bold\"", "%s", title);
}

void svg_end(struct buf *out)
{
    buf_add_text(out, "</svg>\n");
}

void svg_text(struct buf *out, double x, double y, const char *attributes, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    AUTO_FREE char *text = mem_vprintf(format, args);
    va_end(args);
    buf_printf(out, "<text x=\"%.1f\" y=\"%.1f\"%s%s>", x, y, *attributes ? " " : "", attributes);
    escape_xml(out, text);
    buf_add_text(out, "</text>\n");
}

double svg_text_width(const char *text)
{
    return LETTER_WIDTH * (double)strlen(text);
}

static const char *start_of_character(const char *at)
{
    while (((unsigned char)*at & 0xc0) == 0x80)
        at++;
    return at;
}

void svg_fitted_text(struct buf *out, double x, double y, double room, const char *attributes,
                     const char *text)
{
    if (svg_text_width(text) > room) {
        size_t half = (size_t)(room / LETTER_WIDTH / 2);
        svg_text(out, x, y, attributes, "%.*s…%s", (int)(start_of_character(text + half) - text),
                 text, start_of_character(text + strlen(text) - half));
    } else if (*text) {
        svg_text(out, x, y, attributes, "%s", text);
    }
}

void svg_upright_text(struct buf *out, double x, double y, const char *attributes, const char *text)
{
    AUTO_FREE char *all = mem_printf(
        "text-anchor=\"middle\" transform=\"rotate(-90 %.1f %.1f)\" %s", x, y, attributes);
    svg_text(out, x, y, all, "%s", text);
}

void svg_end_with_tip(struct buf *out, const char *element, const char *tip)
{
    buf_add_text(out, "><title>");
    escape_xml(out, tip);
    buf_printf(out, "</title></%s>\n", element);
}
