#include "io/json_document.h"

#include <stdio.h>
#include <string.h>

#include "base/mem.h"
#include "base/scan.h"
#include "io/escape.h"
#include "io/lines.h"

enum { DOCUMENT_SIZE_MAX = 1 << 20 };

/* Nine digits keep a second to the nanosecond, and print 0.1 as 0.1. */
static const size_t dump_flags = JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(9);

/* A prompt may start with a bracket too, as in [root@login ~]#, but a letter follows that. The rest
 * of a line whose start was cut off has a quoted key or a closing brace, and must not be skipped.
 */
bool json_document_is_start(struct span line)
{
    line = scan_trim(line);
    if (scan_text(&line, "[")) {
        scan_blanks(&line);
        return !line.size || strchr("{[]\"-0123456789", line.data[0]);
    }
    return line.size && line.data[0] != '#' &&
           (line.data[0] == '{' || line.data[line.size - 1] == '}' ||
            span_search(line, "\":") < line.size);
}

int json_document_skip_preamble(struct span *text)
{
    struct span rest = *text, line;
    for (int count = 0; span_split(&rest, '\n', &line); count++)
        if (json_document_is_start(line)) {
            *text = span_skip(*text, (size_t)(line.data - text->data));
            return count;
        }
    return 0;
}

json_t *json_document_parse_any(struct span text, int *line, struct error *error)
{
    size_t nul = span_find(text, '\0');
    if (nul < text.size) { /* jansson would pass over one that follows a number */
        *line = 1;
        for (size_t i = 0; i < nul; i++)
            *line += text.data[i] == '\n';
        error_input(error, "bad JSON: it holds a NUL byte");
        return NULL;
    }
    json_error_t fault;
    json_t *document = json_loadb(text.data, text.size, JSON_REJECT_DUPLICATES, &fault);
    if (document)
        return document;
    *line = fault.line;
    if (json_error_code(&fault) == json_error_null_character)
        error_input(error, "a string holds \\u0000, which is not allowed");
    else if (json_error_code(&fault) == json_error_stack_overflow)
        error_input(error, "the JSON is nested beyond the depth limit of %d",
                    JSON_PARSER_MAX_DEPTH);
    else
        error_input(error, "bad JSON: %s", fault.text);
    return NULL;
}

json_t *json_document_parse(struct span text, int *line, struct error *error)
{
    json_t *document = json_document_parse_any(text, line, error);
    if (!document || json_is_object(document))
        return document;
    *line = 1;
    error_input(error, "expected a JSON object, in braces");
    json_decref(document);
    return NULL;
}

bool json_document_check_format(const json_t *document, const char *format, struct error *error)
{
    const json_t *member = json_object_get(document, "format");
    const char *stated = json_is_string(member) ? json_string_value(member) : "";
    if (!member || strcmp(stated, format) == 0)
        return true;
    if (strncmp(stated, format, strcspn(format, "/") + 1) == 0)
        return error_input(error, "the format is %s, and this version reads %s; upgrade Falcon",
                           stated, format);
    return error_input(error, "the format is \"%s\", where %s was expected", stated, format);
}

json_t *json_document_read(const char *path, const char *format, struct error *error)
{
    return json_document_read_up_to(path, format, DOCUMENT_SIZE_MAX, error);
}

json_t *json_document_read_up_to(const char *path, const char *format, size_t size,
                                 struct error *error)
{
    AUTO(buf_free) struct buf text = {0};
    if (!lines_read_text(path, size, &text, error))
        return NULL;
    struct span json = buf_span(&text);
    int skipped = json_document_skip_preamble(&json), line = 0;
    json_auto_t *document = json_document_parse(json, &line, error);
    if (!document)
        error_context(error, "%s:%d", input_name_of(path), skipped + line);
    else if (!json_document_check_format(document, format, error))
        error_context(error, "%s", input_name_of(path));
    else
        return json_incref(document);
    return NULL;
}

static int add_piece(const char *piece, size_t size, void *out)
{
    buf_add(out, (struct span){piece, size});
    return 0;
}

void json_document_write(struct buf *out, const json_t *document)
{
    json_dump_callback(document, add_piece, out, dump_flags);
    buf_add_byte(out, '\n');
}

static void write_table(struct buf *out, json_t *document)
{
    const char *key = NULL;
    json_t *value = NULL;
    int width = 0;
    json_object_foreach (document, key, value)
        if ((int)strlen(key) > width)
            width = (int)strlen(key);
    json_object_foreach (document, key, value) {
        if (strcmp(key, "format") == 0)
            continue;
        buf_printf(out, "%-*s  ", width, key);
        size_t start = out->size;
        if (json_is_string(value))
            buf_printf(out, "%s\n", json_string_value(value));
        else
            json_document_write(out, value);
        escape_in_place(out->data + start, out->size - start - 1);
    }
}

void json_document_print(json_t *document, bool as_json)
{
    AUTO(buf_free) struct buf text = {0};
    if (as_json)
        json_document_write(&text, document);
    else
        write_table(&text, document);
    fputs(buf_text(&text), stdout);
}
