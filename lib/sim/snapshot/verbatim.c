#include "sim/snapshot/verbatim.h"

#include <float.h>
#include <string.h>

#include "base/mem.h"
#include "io/json_document.h"

static void write_plain(struct buf *out, const json_t *value)
{
    json_document_write(out, value);
    out->size--;
}

static void write_real(struct buf *out, const json_t *real)
{
    size_t start = out->size;
    write_plain(out, real);
    for (size_t digits = DBL_DIG;
         digits <= DBL_DECIMAL_DIG && strtod(buf_text(out) + start, NULL) != json_real_value(real);
         digits++) {
        char *text = mem_check(json_dumps(real, JSON_ENCODE_ANY | JSON_REAL_PRECISION(digits)));
        out->size = start;
        buf_add_text(out, text);
        free(text);
    }
}

static void write_value(struct buf *out, json_t *value, const char *within);

static void write_object(struct buf *out, json_t *object, const char *within)
{
    const char *key = NULL;
    json_t *member = NULL;
    buf_add_byte(out, '{');
    size_t start = out->size;
    json_object_foreach (object, key, member) {
        json_t *name = json_string(key);
        buf_add_text(out, out->size > start ? "," : "");
        write_plain(out, name);
        json_decref(name);
        buf_add_byte(out, ':');
        write_value(out, member, within && strcmp(key, within) != 0 ? within : NULL);
    }
    buf_add_byte(out, '}');
}

/* Reals are exact once `within` is NULL. */
static void write_value(struct buf *out, json_t *value, const char *within)
{
    if (json_is_object(value)) {
        write_object(out, value, within);
    } else if (json_is_array(value)) {
        buf_add_byte(out, '[');
        for (size_t i = 0; i < json_array_size(value); i++) {
            buf_add_text(out, i ? "," : "");
            write_value(out, json_array_get(value, i), within);
        }
        buf_add_byte(out, ']');
    } else {
        (json_is_real(value) && !within ? write_real : write_plain)(out, value);
    }
}

void verbatim_write_within(struct buf *out, json_t *document, const char *key)
{
    write_value(out, document, key);
    buf_add_byte(out, '\n');
}

void verbatim_write(struct buf *out, json_t *document)
{
    verbatim_write_within(out, document, NULL);
}
