#include "fabric/read/read.h"

#include <string.h>

#include "base/mem.h"
#include "base/scan.h"
#include "base/words.h"
#include "fabric/levels.h"
#include "fabric/read/readers.h"
#include "io/lines.h"
#include "io/text.h"

/* Ten times the dump of a full subnet. */
enum { TEXT_SIZE_MAX = 256 << 20 };

bool reading_next(struct reading *reading, struct span *line)
{
    while (reading->rest.size) {
        struct span rest = reading->rest;
        size_t size = 0;
        while (size < rest.size && rest.data[size] != '\n' && rest.data[size] != '\r')
            size++;
        reading->rest = span_skip(rest, size + 1 + span_starts_with(span_skip(rest, size), "\r\n"));
        reading->line++;
        *line = scan_trim((struct span){rest.data, size});
        if (line->size && line->data[0] != '#')
            return true;
    }
    return false;
}

bool reading_require_text(struct span text, struct error *error)
{
    return span_find(text, '\0') == text.size ||
           error_input(error, "it holds NUL bytes, so it is damaged or no text");
}

bool reading_is_noise(struct span line)
{
    return span_starts_with(line, "DR path") || span_starts_with(line, "ibwarn:") ||
           span_starts_with(line, "src/query_smp.c") || span_starts_with(line, "libibnetdisc/");
}

static bool has_key(struct span line, const char *key)
{
    size_t size = strlen(key);
    return line.size >= size && strncasecmp(line.data, key, size) == 0;
}

static reader *reader_for(struct span line)
{
    static const char *const record_starts[] = {"Switch", "Hca", "Ca", "Rt"};
    struct span rest = line;
    struct span word;
    uint32_t number = 0;
    if (span_starts_with(line, "{"))
        return read_json;
    if (has_key(line, "SwitchName") || has_key(line, "BlockName"))
        return read_slurm;
    if (span_search(line, "==(") < line.size || span_starts_with(line, "Switch:") ||
        span_starts_with(line, "CA:"))
        return read_linkinfo;
    if (span_starts_with(line, "vendid="))
        return read_records;
    if (!scan_word(&rest, &word) || !scan_number(&rest, UINT16_MAX, &number))
        return NULL;
    for (size_t i = 0; i < ARRAY_LENGTH(record_starts); i++)
        if (span_is(word, record_starts[i]))
            return read_records;
    return span_is(word, "SW") || span_is(word, "CA") || span_is(word, "RT") ? read_ports : NULL;
}

/* Words, with none of the signs that a damaged line of a fabric would have. */
static bool is_title(struct span line)
{
    for (const char *sign = "=[\"'{"; *sign; sign++)
        if (span_find(line, *sign) < line.size)
            return false;
    return text_starts_title(line) && !has_key(line, "Include") && !reader_for(line);
}

static void skip_titles(struct reading *reading)
{
    struct reading ahead = *reading;
    struct span line;
    for (int i = 0; i < TEXT_TITLES_MAX && reading_next(&ahead, &line) &&
                    (text_is_prompt(line) || is_title(line) || text_is_underline(line));
         i++)
        *reading = ahead;
}

/* By the first line that tells. The reader then objects to any before it that it does not know. */
static bool read_any(struct reading *reading)
{
    if (!reading_require_text(reading->rest, reading->error))
        return false;
    struct reading ahead = *reading;
    bool empty = true;
    for (struct span line; reading_next(&ahead, &line); empty = false) {
        reader *read = text_is_prompt(line) ? NULL : reader_for(line);
        if (read) {
            skip_titles(reading);
            return read(reading);
        }
    }
    if (empty)
        return error_input(reading->error, "it is empty; did the command that made it fail?");
    return error_input(reading->error,
                       "this is no fabric; expected the output of ibnetdiscover or iblinkinfo, an "
                       "ibsim net file, Slurm's topology.conf, or a2a-topology/1");
}

struct fabric *fabric_parse(struct span text, const char *name, error_warner *warn,
                            struct error *error)
{
    struct reading reading = {.rest = text, .fabric = mem_new(struct fabric), .error = error};
    bool done =
        read_any(&reading) && reading_blame(&reading, 0, levels_assign(reading.fabric, error));
    struct span warnings = buf_span(&reading.warnings);
    for (struct span warning; done && words_next(&warnings, &warning);) {
        char *placed = mem_printf("%s:%s", name, warning.data);
        warn(NULL, placed);
        free(placed);
    }
    buf_free(&reading.warnings);
    if (done) {
        fabric_compact_ranks(reading.fabric);
        return reading.fabric;
    }
    if (reading.line)
        error_add_context(error, "%s:%u", name, reading.line);
    else
        error_add_context(error, "%s", name);
    fabric_destroy(reading.fabric);
    return NULL;
}

struct fabric *fabric_read(const char *path, error_warner *warn, struct error *error)
{
    struct buf text = {0};
    struct fabric *fabric = NULL;
    if (lines_read_text(path, TEXT_SIZE_MAX, &text, error))
        fabric = fabric_parse(buf_span(&text), input_name_of(path), warn, error);
    buf_free(&text);
    return fabric;
}
