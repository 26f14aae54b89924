#include "fabric/list_file.h"

#include <ctype.h>
#include <string.h>

#include "base/mem.h"
#include "base/scan.h"
#include "fabric/read/readers.h"
#include "io/lines.h"
#include "io/text.h"

enum { FILE_SIZE_MAX = 16 << 20, HEADING_SIZE_MAX = 200 };

bool list_load(const char *path, struct buf *text, struct error *error)
{
    return lines_read_text(path, FILE_SIZE_MAX, text, error) &&
           (reading_require_text(buf_span(text), error) ||
            error_context(error, "%s", input_name_of(path)));
}

static bool is_letter(char byte)
{
    return isalpha((unsigned char)byte) || byte & 0x80;
}

/* Takes the next run of letters. */
static bool next_word(struct span *rest, struct span *word)
{
    while (rest->size && !is_letter(rest->data[0]))
        *rest = span_skip(*rest, 1);
    *word = (struct span){rest->data, 0};
    while (word->size < rest->size && is_letter(rest->data[word->size]))
        word->size++;
    *rest = span_skip(*rest, word->size);
    return word->size > 0;
}

static bool has_word(const char *text, struct span wanted)
{
    for (struct span rest = span_of(text), word; next_word(&rest, &word);)
        if (word.size == wanted.size && strncasecmp(word.data, wanted.data, word.size) == 0)
            return true;
    return false;
}

static bool has_any_of(struct span line, const char *signs)
{
    while (*signs && span_find(line, *signs) == line.size)
        signs++;
    return *signs;
}

/* As "Hostname", "failed_links" or "Nodes:". */
static bool is_column_name(const struct names *names, struct span line)
{
    static const char known[] = "host hosts hostname hostnames hostlist node nodes nodename "
                                "nodelist machine machines name names failed failure failures "
                                "cable cables link links port ports switch switches";
    for (struct span rest = line, word; next_word(&rest, &word);)
        if (!has_word(known, word) || names_find(names, word))
            return false;
    return !has_any_of(line, "0123456789") && span_find(line, ':') + 1 >= line.size;
}

static bool is_in_a_name(const struct fabric *fabric, struct span word)
{
    for (uint32_t i = 0; i < fabric->switch_count; i++)
        if (has_word(fabric->switches[i].name, word))
            return true;
    for (uint32_t i = 0; i < fabric->host_count; i++)
        if (has_word(fabric->hosts[i].name, word))
            return true;
    return false;
}

/* A date, or two words with just a space between them; and no word that a mistyped name would
 * have kept. */
static bool is_prose(const struct fabric *fabric, struct span line)
{
    bool spaced = text_is_dated(line);
    for (struct span rest = line, word; next_word(&rest, &word);) {
        if (word.size > 1 && is_in_a_name(fabric, word))
            return false;
        spaced |= word.size > 1 && rest.size > 2 && rest.data[0] == ' ' &&
                  is_letter(rest.data[1]) && is_letter(rest.data[2]);
    }
    return spaced;
}

/* To skip a mistyped failure would be to plan on a dead cable, so what is in doubt is an entry. */
static bool is_heading(const struct names *names, struct span line)
{
    while (line.size && has_any_of(span_skip(line, line.size - 1), ",;\t"))
        line.size--; /* a spreadsheet's empty cells */
    line = text_unquote(line);
    if (line.size > HEADING_SIZE_MAX || !text_starts_title(line) || has_any_of(line, "[*?=#") ||
        names_find(names, line))
        return false;
    return is_prose(names->fabric, line) || is_column_name(names, line);
}

/* An underline, or a spreadsheet's empty row. */
static bool is_filler(struct span line)
{
    while (line.size && has_any_of((struct span){line.data, 1}, "-=,;\" \t"))
        line = span_skip(line, 1);
    return !line.size;
}

static void warn_of_heading(const struct list *list, struct span line, uint32_t number)
{
    char *text = mem_printf("%s:%u: '%.*s' names nothing in the fabric, and is skipped as a title",
                            list->name, number, SPAN_BRIEF(line));
    list->warn(NULL, text);
    free(text);
}

/* A heading needs a line below it: alone, it may be the error of the command that made the file. */
static void skip_titles(const struct list *list, struct reading *reading)
{
    struct reading ahead = *reading;
    unsigned titles = 0;
    for (struct span line, next; reading_next(&ahead, &line) && !names_find(list->names, line);
         *reading = ahead) {
        if (text_is_prompt(line) || (titles && is_filler(line)))
            continue;
        struct reading below = ahead;
        if (titles++ == TEXT_TITLES_MAX || !reading_next(&below, &next) ||
            !is_heading(list->names, line))
            return;
        warn_of_heading(list, line, ahead.line);
    }
}

bool list_each(const struct list *list, list_taker *take, void *context, struct error *error)
{
    struct reading reading = {.rest = list->text};
    skip_titles(list, &reading);
    bool first = true;
    for (struct span entry; reading_next(&reading, &entry); first = false) {
        if (take(context, entry, reading.line))
            continue;
        struct error cause = *error;
        return error_input(error, "%s:%u: %s%s", list->name, reading.line, cause.text,
                           first ? "; if the line is a title, put a # before it" : "");
    }
    return true;
}
