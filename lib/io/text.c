#include "io/text.h"

#include <ctype.h>
#include <string.h>

#include "base/scan.h"

static bool is_one_of(char byte, const char *bytes)
{
    return byte && strchr(bytes, byte);
}

static bool has(struct span text, const char *part)
{
    return span_search(text, part) < text.size;
}

/* What shells put before their sign: a user and a host, a directory, or their own name. */
static bool is_prompt_head(struct span head)
{
    return has(head, "@") || has(head, "~") || has(head, ":\\") || has(head, ":/") ||
           span_starts_with(head, "PS ") || span_starts_with(head, "bash-");
}

/* Alone, another sign may start a heading, as in "% done", or a line that diff(1) printed. So may
 * this one, as in "$ cost,job". */
static bool is_bare_prompt(struct span line)
{
    size_t end = 2;
    while (end < line.size && !is_one_of(line.data[end], " ,;|\t"))
        end++;
    return line.data[0] == '$' && (end >= line.size || line.data[end] == ' ');
}

bool text_is_prompt(struct span line)
{
    line = scan_trim(line);
    for (size_t i = 0; i < line.size && !is_one_of(line.data[i], ",;|\t\"{="); i++) {
        if (line.data[i] == '#' && (!i || line.data[i - 1] == ' ')) /* a comment */
            return false;
        bool ends_word = i + 1 == line.size || line.data[i + 1] == ' ';
        if (is_one_of(line.data[i], "$#%>") && (ends_word || (i && line.data[i] == '>')))
            return i ? is_prompt_head((struct span){line.data, i}) : is_bare_prompt(line);
    }
    return false;
}

static bool starts_with_letter(struct span text)
{
    return text.size && (isalpha((unsigned char)text.data[0]) || text.data[0] & 0x80);
}

bool text_is_dated(struct span line)
{
    static const char form[] = "9999-99-99 ";
    size_t size = sizeof form - 1;
    for (size_t i = 0; i < size; i++)
        if (i == line.size ||
            (form[i] == '9' ? !isdigit((unsigned char)line.data[i]) : line.data[i] != form[i]))
            return false;
    return starts_with_letter(span_skip(line, size));
}

bool text_starts_title(struct span line)
{
    return starts_with_letter(line) || text_is_dated(line);
}

bool text_is_underline(struct span line)
{
    line = scan_trim(line);
    if (!span_starts_with(line, "---") && !span_starts_with(line, "==="))
        return false;
    for (size_t i = 1; i < line.size; i++)
        if (line.data[i] != line.data[0] && line.data[i] != ' ')
            return false;
    return true;
}

bool text_is_above_json(struct span line)
{
    line = scan_trim(line);
    if (!line.size || line.data[0] == '#' || text_is_prompt(line))
        return true;
    return !is_one_of(line.data[0], "[]\"") && !has(line, "{") && !has(line, "}");
}

void text_blank_above_json(struct buf *text)
{
    struct span rest = buf_span(text);
    struct span line;
    for (size_t titles = 0; titles <= TEXT_TITLES_MAX && span_split(&rest, '\n', &line);) {
        if (text_is_above_json(line)) {
            titles += scan_trim(line).size > 0;
            continue;
        }
        line = scan_trim(line);
        if (is_one_of(line.data[0], "{["))
            for (char *at = text->data; at < line.data; at++)
                *at = *at == '\n' ? '\n' : ' ';
        return;
    }
}

struct span text_unquote(struct span cell)
{
    cell = scan_trim(cell);
    if (cell.size < 2 || cell.data[0] != '"')
        return cell;
    size_t size = span_find(span_skip(cell, 1), '"');
    return size == cell.size - 2 ? (struct span){cell.data + 1, size} : cell;
}

bool text_may_group_digits(struct span number, char mark)
{
    if (!scan_text(&number, "-"))
        scan_text(&number, "+");
    size_t at = span_find(number, mark);
    size_t end = at + 1;
    while (end < number.size && isdigit((unsigned char)number.data[end]))
        end++;
    return at >= 1 && at <= 3 && end == at + 4 && number.data[0] != '0';
}
