#include "fabric/read/transcript.h"

#include <ctype.h>
#include <string.h>

#include "base/mem.h"
#include "base/scan.h"

enum { ESCAPE = 0x1b, PROMPT_MIN = 4, PROMPT_MAX = 200 };

void transcript_free(struct transcript *transcript)
{
    buf_free(&transcript->text);
    free(transcript->label);
    free(transcript->prompt);
}

static bool starts_with_any(struct span line, const char *const *starts)
{
    while (*starts && !span_starts_with(line, *starts))
        starts++;
    return *starts;
}

static bool has_any(struct span text, const char *bytes)
{
    while (*bytes && span_find(text, *bytes) == text.size)
        bytes++;
    return *bytes;
}

/* Returns the size of the ECMA-48 escape sequence at the start of `text`. */
static size_t escape_size(struct span text)
{
    size_t size = 2;
    if (text.size < size)
        return text.size;
    if (strchr("]P_^k", text.data[1])) { /* a string, such as the window's title */
        while (size < text.size && text.data[size] != '\a' && text.data[size] != ESCAPE)
            size++;
        return size;
    }
    bool has_parameters = text.data[1] == '[';
    for (size = 1 + has_parameters; size < text.size; size++)
        if (text.data[size] >= (has_parameters ? '@' : '0'))
            break;
    return size + 1;
}

/* A dump that was pasted from a mail or a web page has no-break spaces. */
static void add_printable(struct buf *text, struct span rest)
{
    for (size_t at = 0; (at = span_search(rest, "\u00a0")) < rest.size;) {
        buf_add(text, (struct span){rest.data, at});
        buf_add_byte(text, ' ');
        rest = span_skip(rest, at + strlen("\u00a0"));
    }
    buf_add(text, rest);
}

/* Appends `raw` as a terminal would show it. */
static void add_shown(struct buf *text, struct span raw)
{
    while (raw.size) {
        size_t size = 0;
        while (size < raw.size && ((uint8_t)raw.data[size] >= ' ' || raw.data[size] == '\t'))
            size++;
        if (size)
            add_printable(text, (struct span){raw.data, size});
        else if (raw.data[0] == ESCAPE)
            size = escape_size(raw);
        else if (raw.data[0] == '\b')
            text->size -= text->size > 0;
        else if (!strchr("\a\x0e\x0f", raw.data[0]))
            buf_add_byte(text, raw.data[0]);
        raw = span_skip(raw, size ?: 1);
    }
}

/* Removes a stamp such as [2026-03-01 12:00:00.123] or [Sun Mar 01 12:00:00 2026]. */
static struct span without_time(struct span line)
{
    if (!span_starts_with(line, "["))
        return line;
    struct span stamp = {line.data, span_find(line, ']')};
    size_t colon = span_find(stamp, ':');
    bool is_time = stamp.size < line.size && colon + 5 < stamp.size &&
                   isdigit((uint8_t)stamp.data[colon - 1]) && stamp.data[colon + 3] == ':' &&
                   !has_any(stamp, "=\"");
    return is_time ? span_skip(line, stamp.size + 1) : line;
}

struct span transcript_label_of(struct span line)
{
    struct span label = {line.data, span_find(line, ':') + 1};
    return label.size <= line.size && !has_any(label, " \t\"=") ? label : span_of("");
}

/* libibnetdisc starts a message with its place in the source, as in src/query_smp.c:197; */
static bool is_discovery_message(struct span line)
{
    struct span file = transcript_label_of(line);
    struct span rest = span_skip(line, file.size);
    uint32_t number = 0;
    return span_search(file, ".c:") < file.size && scan_number(&rest, UINT32_MAX, &number) &&
           scan_text(&rest, ";");
}

static bool take_diagnostic(struct transcript *transcript, struct span line)
{
    static const char *const starts[] = {
        "DR path", "ibwarn:", "ibdebug:", "WARN:", "src/query_smp.c", "libibnetdisc/", NULL};
    if (!is_discovery_message(line))
        return starts_with_any(line, starts);
    if (!transcript->has_unanswered && span_search(line, "query_smp.c:") < line.size) {
        source_warn(transcript->source, "a query failed while this dump was taken, so a node that "
                                        "did not answer may be missing from it");
        transcript->has_unanswered = true;
    }
    return true;
}

/* Returns where stderr has broken into a line of stdout, or else the size of the line. */
static size_t find_interruption(struct span line)
{
    static const char *const starts[] = {"ibwarn: [", "WARN: string buffer",
                                         "src/query_smp.c:", "./libibnetdisc/"};
    for (size_t i = 0; i < ARRAY_LENGTH(starts); i++) {
        size_t at = span_search(line, starts[i]);
        struct span before = scan_trim((struct span){line.data, at});
        if (at < line.size && before.size > transcript_label_of(before).size &&
            !is_discovery_message(scan_trim(line)))
            return at;
    }
    return line.size;
}

/* Reads a line into `text`. One that a diagnostic has interrupted goes on in the next. */
static bool read_shown(struct transcript *transcript)
{
    struct buf *text = &transcript->text;
    text->size = 0;
    if (!source_next_line(transcript->source))
        return false;
    for (size_t start = 0;; start = text->size) {
        add_shown(text, transcript->source->text);
        struct span added = span_skip(buf_span(text), start);
        /* A directed route is printed on stdout, so here it is the rest of the line. */
        bool is_diagnostic =
            start && !span_starts_with(added, "DR path") && take_diagnostic(transcript, added);
        size_t end = is_diagnostic ? 0 : find_interruption(added);
        if (end == added.size)
            return true;
        take_diagnostic(transcript, span_skip(added, end));
        text->size = start + end;
        if (!source_next_raw_line(transcript->source))
            return !transcript->source->failed;
    }
}

/* After a file without a last line end, the prompt comes on the same line. */
static struct span without_prompt(struct transcript *transcript, struct span line)
{
    size_t at =
        transcript->has_begun && transcript->prompt ? span_search(line, transcript->prompt) : 0;
    if (!at || at == line.size)
        return line;
    transcript->is_in_shell = true;
    return (struct span){line.data, at};
}

/* A pager returns to the start of its prompt to erase it. Most are in reverse video. */
static bool is_pager_prompt(const struct transcript *transcript)
{
    const struct source *source = transcript->source;
    return source->lines->ending == '\r' &&
           (span_starts_with(source->text, "\x1b[7m") || span_is(transcript->line, ":") ||
            span_starts_with(transcript->line, "--More--"));
}

bool transcript_next_line(struct transcript *transcript, struct span *line)
{
    transcript->follows_partial = transcript->is_partial;
    transcript->is_partial = false;
    while (!transcript->is_put_back && read_shown(transcript)) {
        struct span rest = scan_trim(without_time(buf_span(&transcript->text)));
        bool is_own = !transcript->label || scan_text(&rest, transcript->label);
        transcript->line = rest = scan_trim(without_prompt(transcript, rest));
        if (!rest.size || source_is_comment(rest) || is_pager_prompt(transcript) ||
            take_diagnostic(transcript, rest))
            continue;
        if (is_own)
            transcript->is_put_back = true;
        else
            transcript_skip(transcript);
    }
    bool found = transcript->is_put_back && !transcript->source->failed;
    transcript->is_put_back = false;
    *line = transcript->line;
    return found;
}

void transcript_begin(struct transcript *transcript, struct span label)
{
    transcript->label = label.size ? mem_strndup(label.data, label.size) : NULL;
    transcript->line = scan_trim(span_skip(transcript->line, label.size));
    transcript->is_put_back = transcript->has_begun = true;
}

/* Whether `head` is one word, apart from what it has in brackets, as in: ufm1 (config) */
static bool is_one_word(struct span head)
{
    unsigned words = 0;
    unsigned depth = 0;
    for (struct span word; scan_word(&head, &word);) {
        depth += has_any(word, "([");
        words += !depth;
        depth -= depth && has_any(word, ")]");
    }
    return words <= 1;
}

/* Returns the size of the prompt that starts the line, or 0. */
static size_t prompt_size(struct span line)
{
    for (size_t at = 0; at < line.size && at < PROMPT_MAX && !strchr("=\"", line.data[at]); at++) {
        if (!strchr("$#>%", line.data[at]) || (at + 1 < line.size && line.data[at + 1] != ' '))
            continue;
        struct span head = {line.data, at};
        bool is_comment = line.data[at] == '#' && at && isblank((uint8_t)line.data[at - 1]) &&
                          !has_any(head, "@(:");
        bool fits = is_one_word(head) || has_any(head, "@") || span_starts_with(head, "PS ");
        return fits && !is_comment ? at + 1 : 0;
    }
    return 0;
}

static bool is_notice(struct span line)
{
    static const char *const starts[] = {"Script started on ",
                                         "Script done on ",
                                         "=~=~=",
                                         "Connection to ",
                                         "Shared connection to ",
                                         "Warning: Permanently added ",
                                         "pdsh@",
                                         "clush: ",
                                         "srun: ",
                                         "real\t",
                                         "user\t",
                                         "sys\t",
                                         "--More--",
                                         "lines ",
                                         "\u276f",
                                         "\u279c",
                                         NULL};
    return starts_with_any(line, starts) || span_is(line, "exit") || span_is(line, "logout") ||
           span_is(line, ":") || span_is(line, "(END)");
}

bool transcript_take_notice(struct transcript *transcript)
{
    size_t size = prompt_size(transcript->line);
    if (size >= PROMPT_MIN) {
        free(transcript->prompt);
        transcript->prompt = mem_strndup(transcript->line.data, size);
    }
    transcript->is_in_shell |= size && transcript->has_begun;
    return size || is_notice(transcript->line);
}

void transcript_skip(struct transcript *transcript)
{
    if (transcript->follows_partial)
        source_fail(transcript->source, "the line above is incomplete; the dump is cut off, or a "
                                        "terminal has wrapped its lines, so save it with >");
    else if (!transcript_take_notice(transcript) && !transcript->has_skipped) {
        source_warn(transcript->source,
                    "lines such as '%.*s' are no part of the dump, and are skipped",
                    SPAN_BRIEF(transcript->line));
        transcript->has_skipped = true;
    }
}

bool transcript_skip_shell(struct transcript *transcript)
{
    if (!transcript_take_notice(transcript) && !transcript->is_in_shell)
        return false;
    transcript_skip(transcript);
    return true;
}
