#include "fabric/read/slurm_syntax.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/scan.h"

bool slurm_key_is(struct span key, const char *name)
{
    return key.size == strlen(name) && strncasecmp(key.data, name, key.size) == 0;
}

static bool has_key(struct span line, const char *key)
{
    for (struct span before; scan_until(&line, "=", &before);) {
        struct span last = {0};
        for (struct span word; scan_word(&before, &word);)
            last = word;
        if (slurm_key_is(last, key))
            return true;
    }
    return false;
}

/* One known key is enough, so that a line with another key mistyped is refused, not skipped. */
bool slurm_syntax_recognises(struct span line)
{
    static const char *const keys[] = {"SwitchName", "BlockName", "BlockSizes", "RingName",
                                       "TorusName",  "Nodes",     "Switches"};
    for (size_t i = 0; i < ARRAY_LENGTH(keys); i++)
        if (has_key(line, keys[i]))
            return true;
    struct span word;
    return scan_word(&line, &word) && slurm_key_is(word, "Include");
}

/* Appends a line up to its comment. A backslash quotes the next character. Returns whether one
 * ends the line, which then goes on in the next. */
static bool add_line(struct buf *statement, struct span line)
{
    for (size_t i = 0; i < line.size && line.data[i] != '#'; i++) {
        if (line.data[i] == '\\') {
            struct span rest = scan_trim(span_skip(line, ++i));
            if (!rest.size || (rest.data[0] == '#' && line.data[i] != '#'))
                return true;
        }
        buf_add_byte(statement, line.data[i]);
    }
    return false;
}

/* Whether a continued line was indented, and that parts it from the line before. */
static bool needs_blank(const struct transcript *transcript, const struct buf *statement)
{
    return statement->size && !strchr(",-[", statement->data[statement->size - 1]) &&
           transcript->line.data > transcript->text.data &&
           isblank((uint8_t)transcript->line.data[-1]);
}

/* scontrol prints each value as topology.conf had it, but without quotes or backslashes. A value
 * may thus be empty, or hold blanks. Returns false if the line is not from scontrol. */
static bool add_shown_line(struct buf *statement, struct span line)
{
    static const char *const keys[] = {
        " Level=", " LinkSpeed=", " Nodes=", " Switches=", " BlockIndex=", " BlockSize="};
    line.size = span_search(line, " #");
    size_t mark = MIN(span_search(line, " Level="), span_search(line, " BlockIndex="));
    if (mark == line.size || span_find(line, '"') < line.size || line.data[line.size - 1] == '\\')
        return false;
    for (struct span key; scan_until(&line, "=", &key);) {
        struct span value = line;
        for (size_t i = 0; i < ARRAY_LENGTH(keys); i++)
            value.size = span_search(value, keys[i]);
        line = span_skip(line, value.size);
        value = scan_trim(value);
        buf_printf(statement, "%.*s=\"%.*s\" ", (int)key.size, key.data, (int)value.size,
                   value.data);
    }
    return true;
}

bool slurm_syntax_next_statement(struct transcript *transcript, struct buf *statement)
{
    struct source *source = transcript->source;
    uint64_t first_line = 0;
    statement->size = 0;
    bool continued = true;
    for (struct span line; continued && transcript_next_line(transcript, &line);) {
        if (!first_line && (transcript_take_notice(transcript) || !slurm_syntax_recognises(line)) &&
            transcript_skip_shell(transcript))
            continue;
        if (first_line && source->skipped &&
            (has_key(line, "SwitchName") || has_key(line, "BlockName"))) {
            transcript_put_back(transcript); /* a blank line or a comment has ended the statement */
            break;
        }
        if (needs_blank(transcript, statement))
            buf_add_byte(statement, ' ');
        continued = (first_line || !add_shown_line(statement, line)) && add_line(statement, line);
        first_line = first_line ?: source->line;
    }
    source->line = first_line;
    return first_line && !source->failed;
}

/* Slurm lets an operator stand before the =, and gives it no meaning here. */
bool slurm_syntax_scan_pair(struct span *rest, struct span *key, struct span *value,
                            struct error *error)
{
    struct span whole = scan_trim(*rest);
    if (!scan_until(rest, "=", key) || !(scan_quoted(rest, value) || scan_word(rest, value)) ||
        span_find(*value, '=') < value->size)
        return error_input(error, "expected KEY=VALUE, not '%.*s'", SPAN_BRIEF(whole));
    key->size -= key->size && strchr("+-*/", key->data[key->size - 1]);
    *key = scan_trim(*key);
    return true;
}
