#include "io/recoder.h"

#include <string.h>

#include "base/mem.h"
#include "io/text.h"

enum {
    GLANCE_MAX = 64 * 1024, /* no more of the first line is awaited */
    UNMARKED_SAMPLE = 8,    /* bytes that must look like ASCII in UTF-16 */
};

#define BYTES(text) ((struct span){text, sizeof(text) - 1})

static bool has_at(struct span text, size_t offset, struct span part)
{
    return text.size >= offset + part.size && memcmp(text.data + offset, part.data, part.size) == 0;
}

static bool check_is_text(struct span start, struct error *error)
{
    const struct {
        size_t offset;
        struct span bytes;
        const char *advice;
    } signatures[] = {
        {0, BYTES("PK\3\4"), "a zip archive or a spreadsheet; unpack it, or save it as CSV"},
        {0, BYTES("\xd0\xcf\x11\xe0"), "an Office document; save it as CSV"},
        {0, BYTES("\3757zXZ"), "compressed with xz; pipe it through xzcat"},
        {0, BYTES("\x28\xb5\x2f\xfd"), "compressed with zstd; pipe it through zstdcat"},
        {0, BYTES("Rar!\x1a"), "a RAR archive; unpack it"},
        {0, BYTES("PAR1\x15"), "Parquet; export it as CSV"},
        {256, BYTES("\0ustar"), "a tar archive; unpack it, or pipe it through tar -xzO"},
    };
    if (has_at(start, 0, BYTES("BZh")) && has_at(start, 4, BYTES("1AY&SY"))) /* around its level */
        return error_input(error, "this is compressed with bzip2; pipe it through bzcat");
    for (size_t i = 0; i < ARRAY_LENGTH(signatures); i++)
        if (has_at(start, signatures[i].offset, signatures[i].bytes))
            return error_input(error, "this is %s", signatures[i].advice);
    return true;
}

/* Whether every other byte is NUL, from that of number `first` on, and no byte between them. */
static bool alternates(struct span start, size_t first)
{
    for (size_t i = 0; i < start.size && i < UNMARKED_SAMPLE; i++)
        if (!start.data[i] != (i % 2 == first))
            return false;
    return true;
}

/* By iconv's name, or NULL for UTF-8. */
static const char *wide_charset_of(struct span start)
{
    if (has_at(start, 0, BYTES("\xff\xfe\0\0")) || has_at(start, 0, BYTES("\0\0\xfe\xff")))
        return "UTF-32";
    if (span_starts_with(start, "\xff\xfe") || span_starts_with(start, "\xfe\xff"))
        return "UTF-16";
    if (start.size < UNMARKED_SAMPLE / 2)
        return NULL;
    if (alternates(start, 1))
        return "UTF-16LE";
    return alternates(start, 0) ? "UTF-16BE" : NULL;
}

static bool recognise_charset(struct recoder *recoder, bool ended, struct error *error)
{
    struct span start = buf_span(&recoder->in);
    struct span line = {start.data, span_find(start, '\n')};
    bool may_be_wide = alternates(start, 0) || alternates(start, 1);
    if (!ended && ((line.size == start.size && start.size < GLANCE_MAX) ||
                   (may_be_wide && start.size < UNMARKED_SAMPLE)))
        return true;
    if (!check_is_text(line, error))
        return false;
    recoder->wide_name = wide_charset_of(start);
    if (recoder->wide_name) {
        recoder->converter = iconv_open("UTF-8", recoder->wide_name);
        if ((intptr_t)recoder->converter == -1)
            return error_errno(error, "cannot convert from %s", recoder->wide_name);
    } else if (span_starts_with(start, TEXT_MARK)) {
        buf_drop(&recoder->in, strlen(TEXT_MARK));
    }
    recoder->charset = recoder->wide_name ? CHARSET_WIDE : CHARSET_UTF8;
    return true;
}

/* Half a character stays in `in`, and so does a damaged one, for which this returns false. */
static bool convert(struct recoder *recoder)
{
    if (recoder->charset == CHARSET_UTF8 || !recoder->in.size) {
        buf_add(&recoder->text, buf_span(&recoder->in));
        recoder->in.size = 0;
        return true;
    }
    char *from = recoder->in.data;
    size_t left = recoder->in.size;
    size_t room = 2 * left;
    char *start = buf_reserve(&recoder->text, room);
    char *to = start;
    bool is_damaged =
        iconv(recoder->converter, &from, &left, &to, &room) == SIZE_MAX && errno == EILSEQ;
    recoder->text.size += (size_t)(to - start);
    buf_drop(&recoder->in, recoder->in.size - left);
    return !is_damaged;
}

/* A CR ends lines if no LF does, save one that ends the file. Elsewhere it may be part of a cell,
 * or what a terminal left in a prompt. */
static void recognise_ends(struct recoder *recoder, bool ended)
{
    struct span text = buf_span(&recoder->text);
    struct span line = {text.data, span_find(text, '\n')};
    bool is_whole = line.size < text.size;
    bool is_last = line.size + 1 >= text.size;
    bool is_long = line.size >= GLANCE_MAX;
    while (line.size && line.data[line.size - 1] == '\r')
        line.size--;
    if (is_whole && !is_long && (!is_last || span_find(line, '\r') == line.size))
        recoder->ends = ENDS_LF;
    else if (ended || is_long)
        recoder->ends = ENDS_CR;
}

static void give(struct recoder *recoder, struct buf *out)
{
    struct span text = buf_span(&recoder->text);
    recoder->text.size = 0;
    if (recoder->ends == ENDS_LF || (!recoder->follows_cr && span_find(text, '\r') == text.size)) {
        buf_add(out, text);
        return;
    }
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] != '\n' || !recoder->follows_cr)
            buf_add_byte(out, text.data[i] == '\r' ? (char)'\n' : text.data[i]);
        recoder->follows_cr = text.data[i] == '\r';
    }
}

bool recoder_run(struct recoder *recoder, bool ended, struct buf *out, struct error *error)
{
    if (recoder->charset == CHARSET_UNKNOWN && !recognise_charset(recoder, ended, error))
        return false;
    if (recoder->charset == CHARSET_UNKNOWN)
        return true;
    size_t before = out->size;
    bool is_sound = convert(recoder);
    if (recoder->ends == ENDS_UNKNOWN)
        recognise_ends(recoder, ended || !is_sound);
    if (recoder->ends != ENDS_UNKNOWN)
        give(recoder, out);
    if (out->size > before || (is_sound && !(ended && recoder->in.size)))
        return true;
    return error_input(error, "the %.6s text is %s", recoder->wide_name,
                       is_sound ? "cut short" : "damaged");
}

void recoder_free(struct recoder *recoder)
{
    if (recoder->charset == CHARSET_WIDE)
        iconv_close(recoder->converter);
    buf_free(&recoder->in);
    buf_free(&recoder->text);
}
