#include "io/json_scan.h"

#include <string.h>

#include "base/mem.h"
#include "base/words.h"
#include "io/json_document.h"

enum { LINES_ABOVE_MAX = 100, QUOTED_MAX = 20, TREE_VALUES_MAX = 8000000 };

void json_scan_free(struct json_scan *scan)
{
    json_decref(scan->decoded);
    buf_free(&scan->key);
}

void json_scan_start(struct json_scan *scan, struct span text)
{
    json_decref(scan->decoded);
    scan->decoded = NULL;
    scan->at = text.data;
    scan->end = text.data + text.size;
}

bool json_scan_find_start(struct source *source)
{
    uint64_t first = 0;
    for (size_t count = 0; count <= LINES_ABOVE_MAX && source_next_line(source); count++) {
        if (json_document_is_start(source->text)) {
            source_put_back(source);
            return true;
        }
        first = first ?: source->line;
    }
    source->line = first;
    return first && source_fail(source, "expected a JSON object, and no line starts one");
}

char json_scan_peek_slowly(struct json_scan *scan)
{
    for (;; json_scan_start(scan, scan->source->text)) {
        for (; scan->at < scan->end; scan->at++)
            if (*scan->at != ' ' && *scan->at != '\t' && *scan->at != '\n')
                return *scan->at;
        scan->at = scan->end = NULL; /* the line does not outlive the next read */
        if (!scan->source || !source_next_line(scan->source))
            return 0;
    }
}

bool json_scan_expected(struct json_scan *scan, const char *what)
{
    if (!scan->source)
        return false;
    if (json_scan_is_at_end(scan))
        return source_fail(scan->source, "the JSON is cut short, where %s was expected", what);
    ptrdiff_t left = scan->end - scan->at;
    return source_fail(scan->source, "expected %s, and found '%.*s'", what,
                       left < QUOTED_MAX ? (int)left : QUOTED_MAX, scan->at);
}

/* Has jansson parse the next value, which must end on this line. Returns NULL at a fault. */
static json_t *parse_scalar(const struct json_scan *scan, size_t flags, const char **end)
{
    json_error_t fault;
    json_t *value = json_loadb(scan->at, (size_t)(scan->end - scan->at),
                               flags | JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &fault);
    *end = value ? scan->at + fault.position : NULL;
    return value;
}

static bool take_escaped_string(struct json_scan *scan, struct span *text)
{
    const char *end = NULL;
    json_t *string = parse_scalar(scan, JSON_ALLOW_NUL, &end);
    if (!string)
        return json_scan_expected(scan, "a valid string");
    *text = (struct span){json_string_value(string), json_string_length(string)};
    scan->decoded = scan->decoded ?: json_array();
    json_array_append_new(scan->decoded, string);
    scan->at = end;
    return true;
}

static bool take_literal(struct json_scan *scan, const char *literal)
{
    bool is_next =
        span_starts_with((struct span){scan->at, (size_t)(scan->end - scan->at)}, literal);
    if (is_next)
        scan->at += strlen(literal);
    return is_next;
}

static inline bool is_of_number(char byte)
{
    return (byte >= '0' && byte <= '9') || byte == '.' || byte == '-' || byte == '+' ||
           byte == 'e' || byte == 'E';
}

bool json_scan_text(struct json_scan *scan, struct span *text)
{
    char first = json_scan_peek(scan);
    *text = (struct span){"", 0};
    if (first != '"' && first != '-' && (first < '0' || first > '9'))
        return take_literal(scan, "null") || json_scan_expected(scan, "a number or a string");
    const char *start = scan->at + (first == '"'), *at = start, *end = scan->end;
    if (first == '"') {
        while (at < end && *at != '"' && *at != '\\')
            at++;
        if (at == end || *at != '"')
            return take_escaped_string(scan, text);
    } else {
        while (at < end && is_of_number(*at))
            at++;
    }
    *text = (struct span){start, (size_t)(at - start)};
    scan->at = at + (first == '"');
    return true;
}

bool json_scan_items(struct json_scan *scan, char closer, json_scan_item_reader *read,
                     void *context)
{
    if (json_scan_take(scan, closer))
        return true;
    if (scan->depth == JSON_SCAN_DEPTH_MAX)
        return scan->source &&
               source_fail(scan->source, "the JSON is nested beyond the depth limit of %d",
                           JSON_SCAN_DEPTH_MAX);
    scan->depth++;
    bool valid = read(scan, context);
    while (valid && json_scan_take(scan, ','))
        valid = read(scan, context);
    scan->depth--;
    return valid && (json_scan_take(scan, closer) ||
                     json_scan_expected(scan, closer == ']' ? "',' or ']'" : "',' or '}'"));
}

bool json_scan_list(struct json_scan *scan, json_scan_item_reader *read, void *context)
{
    return json_scan_take(scan, '[') ? json_scan_items(scan, ']', read, context)
                                     : json_scan_expected(scan, "a list");
}

struct member_reader {
    json_scan_member_reader *read;
    void *context;
};

static bool take_member(struct json_scan *scan, void *context)
{
    const struct member_reader *reader = context;
    struct span key;
    if (json_scan_peek(scan) != '"' || !json_scan_text(scan, &key))
        return json_scan_expected(scan, "a key in double quotes");
    if (scan->source) { /* the value may be on another line */
        scan->key.size = 0;
        buf_add(&scan->key, key);
        key.data = buf_text(&scan->key);
    }
    return json_scan_take(scan, ':') ? reader->read(scan, key, reader->context)
                                     : json_scan_expected(scan, "':'");
}

bool json_scan_object(struct json_scan *scan, json_scan_member_reader *read, void *context)
{
    struct member_reader reader = {read, context};
    return json_scan_take(scan, '{') ? json_scan_items(scan, '}', take_member, &reader)
                                     : json_scan_expected(scan, "an object");
}

static bool take_word(struct json_scan *scan, void *words)
{
    struct span word;
    bool valid = json_scan_text(scan, &word);
    if (word.size)
        words_add(words, word);
    return valid;
}

bool json_scan_words(struct json_scan *scan, struct buf *words)
{
    return json_scan_list(scan, take_word, words);
}

/* Takes one item, and then as many integers as follow it with only a comma between them. */
static bool take_integers(struct json_scan *scan, void *context)
{
    struct json_integers *list = context;
    json_scan_peek(scan);
    const char *end = scan->end;
    for (const char *at = scan->at; list->count < list->capacity; at++) {
        const char *start = at, *digits = at < end && *at == '-' ? ++at : at;
        uint32_t value = 0;
        while (at < end && (unsigned char)(*at - '0') < 10)
            value = 10 * value + (uint32_t)(*at++ - '0');
        bool goes_on = at < end && *at == ',';
        if (at == digits || at - digits > 9 || (*digits == '0' && at - digits > 1) ||
            (!goes_on && at < end && is_of_number(*at))) {
            if (start > scan->at) {
                scan->at = start - 1; /* the comma, after which blanks may follow */
                return true;
            }
            list->values[list->count++] = JSON_SCAN_NO_INTEGER;
            return json_scan_skip(scan);
        }
        list->values[list->count++] = digits > start ? -(int32_t)value : (int32_t)value;
        if (!goes_on) {
            scan->at = at;
            return true;
        }
    }
    return scan->source &&
           source_fail(scan->source, "a list has more items than the limit of %zu", list->capacity);
}

bool json_scan_integers(struct json_scan *scan, struct json_integers *list)
{
    list->count = 0;
    return json_scan_list(scan, take_integers, list);
}

static bool skip_item(struct json_scan *scan, void *context)
{
    return json_scan_skip(scan);
}

static bool skip_member(struct json_scan *scan, struct span key, void *context)
{
    return json_scan_skip(scan);
}

bool json_scan_skip(struct json_scan *scan)
{
    char first = json_scan_peek(scan);
    if (first == '[')
        return json_scan_list(scan, skip_item, NULL);
    if (first == '{')
        return json_scan_object(scan, skip_member, NULL);
    struct span text;
    return take_literal(scan, "true") || take_literal(scan, "false") || json_scan_text(scan, &text);
}

struct span json_scan_nested(struct json_scan *scan, struct json_nesting *nesting)
{
    const char *start = scan->at;
    for (bool quoted = false; scan->at < scan->end;) {
        char byte = *scan->at++;
        scan->at += quoted && byte == '\\' && scan->at < scan->end;
        quoted ^= byte == '"';
        if (quoted)
            continue;
        nesting->objects += byte == '{';
        nesting->objects -= byte == '}' && nesting->objects;
        nesting->lists += byte == '[';
        nesting->lists -= byte == ']' && nesting->lists;
        if (!nesting->objects && !nesting->lists)
            break;
    }
    return (struct span){start, (size_t)(scan->at - start)};
}

/* Copies a list or an object to `text`, with a newline for each line of the source. */
static bool copy_nested(struct json_scan *scan, size_t limit, struct buf *text)
{
    struct json_nesting nesting = {0};
    uint64_t line = scan->source->line;
    size_t values = 0;
    do {
        for (; line < scan->source->line; line++)
            buf_add_byte(text, '\n');
        struct span piece = json_scan_nested(scan, &nesting);
        for (size_t i = 0; i < piece.size; i++)
            values += piece.data[i] == ',' || piece.data[i] == '{' || piece.data[i] == '[';
        if (values > TREE_VALUES_MAX)
            return source_fail(scan->source,
                               "there are more JSON values than the limit of 8,000,000");
        if (text->size + piece.size > limit)
            return source_fail(scan->source, "a value is longer than the limit of %zu bytes",
                               limit);
        buf_add(text, piece);
    } while ((nesting.objects || nesting.lists) && !json_scan_is_at_end(scan));
    return !scan->source->failed;
}

json_t *json_scan_tree(struct json_scan *scan, size_t limit)
{
    struct source *source = scan->source;
    char first = json_scan_peek(scan);
    if (first != '[' && first != '{') {
        const char *end = NULL;
        json_t *scalar = first ? parse_scalar(scan, 0, &end) : NULL;
        if (scalar)
            scan->at = end;
        else
            json_scan_expected(scan, "a value");
        return scalar;
    }
    AUTO(buf_free) struct buf text = {0};
    uint64_t start = source->line;
    if (!copy_nested(scan, limit, &text))
        return NULL;
    int line = 0;
    json_t *tree = json_document_parse_any(buf_span(&text), &line, source->error);
    if (!tree) {
        source->line = start + (uint64_t)line - 1;
        source_error_at(source);
    }
    return tree;
}
