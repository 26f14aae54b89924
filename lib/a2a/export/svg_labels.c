#include "a2a/export/svg_labels.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/strmap.h"
#include "io/escape.h"

/* These are in bytes. */
enum { WHOLE_MAX = 48, HALF = 22, END = 10, CONTEXT = 8 };

/* Appends about the bytes from `start` to `end`, in whole characters. */
static void add_part(struct buf *label, const char *name, size_t start, size_t end)
{
    while (((uint8_t)name[start] & 0xc0) == 0x80)
        start--;
    while (((uint8_t)name[end] & 0xc0) == 0x80)
        end--;
    buf_add(label, (struct span){name + start, end - start});
}

/* Keeps both ends of a long name. If `difference` lies between them, it keeps shorter ends and the
 * part around that byte. */
static struct span shorten(struct buf *label, const char *name, size_t difference)
{
    size_t size = strlen(name);
    bool has_middle = difference >= HALF - 3 && difference + HALF < size + 3;
    size_t kept = has_middle ? END : HALF;
    label->size = 0;
    if (size <= WHOLE_MAX)
        return span_of(name);
    add_part(label, name, 0, kept);
    buf_add_text(label, "…");
    if (has_middle) {
        add_part(label, name, difference - CONTEXT, MIN(difference + 2 * CONTEXT, size - kept));
        buf_add_text(label, "…");
    }
    add_part(label, name, size - kept, size);
    return buf_span(label);
}

/* Returns for each name the first byte that differs among the names with the same ends, or 0 if
 * there is no other. */
static size_t *find_differences(char *const *names, uint32_t count)
{
    size_t *differences = mem_array(size_t, count);
    AUTO_FREE uint32_t *firsts = mem_array(uint32_t, count);
    AUTO(strmap_free) struct strmap groups = {0};
    AUTO(buf_free) struct buf label = {0};
    for (uint32_t i = 0; i < count; i++) {
        uint32_t first = firsts[i] = *strmap_add(&groups, shorten(&label, names[i], 0), i);
        size_t same = 0;
        while (names[i][same] && names[i][same] == names[first][same])
            same++;
        if (first != i && (!differences[first] || same < differences[first]))
            differences[first] = same;
    }
    for (uint32_t i = 0; i < count; i++)
        differences[i] = differences[firsts[i]];
    return differences;
}

char **svg_labels_create(const struct fabric *fabric)
{
    char **labels = mem_array(char *, fabric->switch_count);
    for (uint32_t i = 0; i < fabric->switch_count; i++)
        labels[i] = escape_to_show(span_of(fabric->switches[i].name));
    AUTO_FREE size_t *differences = find_differences(labels, fabric->switch_count);
    AUTO(strmap_free) struct strmap uses = {0};
    AUTO(buf_free) struct buf label = {0};
    for (uint32_t i = 0; i < fabric->switch_count; i++) {
        AUTO_FREE char *name = labels[i];
        struct span text = shorten(&label, name, differences[i]);
        labels[i] = mem_strndup(text.data, text.size);
        for (uint32_t use = 0; (use = ++*strmap_add(&uses, span_of(labels[i]), 0)) > 1;) {
            AUTO_FREE char *taken = labels[i];
            labels[i] = mem_printf("%s (%u)", taken, use);
        }
    }
    return labels;
}
