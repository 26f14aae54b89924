#include "study/result_list.h"

#include "base/mem.h"
#include "io/json_lines.h"
#include "io/spool.h"

/* The limits are twice what the largest sweep writes. */
enum { RESULTS_MAX = 200000 };
#define TEXT_MAX (UINT64_C(2) << 30)

/* This much of a file is parsed as it is read, to refuse a file of another kind at once. */
enum { PARSED_AT_ONCE = 8 << 20 };

/* A parsed result takes seven times the memory of its text, and parsing is slow. So the rest of a
 * large file waits in a spool until the file has ended within the limits. */
struct reader {
    struct result_list *list;
    struct source source;
    uint64_t size;
    struct spool *spool;
    struct spooled {
        size_t size;
        uint64_t line;
    } * spooled;
    size_t spooled_count;
};

void result_list_free(struct result_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        json_decref(list->each[i].document);
    free(list->each);
}

bool result_list_add(struct result_list *list, struct span text, struct error *error)
{
    list->each = mem_grow(list->each, list->count, sizeof *list->each);
    bool valid = result_json_parse(text, &list->each[list->count], error);
    list->count += valid;
    return valid;
}

bool result_list_check_size(size_t count, uint64_t size, struct error *error)
{
    if (count > RESULTS_MAX)
        return error_input(error, "there are more results than the limit of %d", RESULTS_MAX);
    return size <= TEXT_MAX || error_input(error, "the results are longer than the limit of 2 GiB");
}

static bool take(struct reader *self, struct span object, struct error *error)
{
    self->size += object.size;
    if (!result_list_check_size(self->list->count + self->spooled_count + 1, self->size, error))
        return false;
    if (self->size <= PARSED_AT_ONCE)
        return result_list_add(self->list, object, error);
    *mem_append(self->spooled, self->spooled_count) =
        (struct spooled){object.size, self->source.line};
    return spool_append(self->spool, object, error);
}

static bool take_all(struct reader *self, struct error *error)
{
    struct source *source = &self->source;
    AUTO(json_lines_free) struct json_lines objects = {.limit = LINES_LENGTH_MAX};
    json_scan_find_start(source);
    while (source_next_line(source)) {
        json_lines_feed(&objects, source->text);
        for (struct span object; !source->failed && json_lines_next(&objects, &object);)
            if (!take(self, object, error))
                source_error_at(source);
    }
    return !source->failed && (json_lines_finish(&objects, error) || source_error_at(source));
}

static bool parse_spooled(struct reader *self, struct error *error)
{
    AUTO(buf_free) struct buf text = {0};
    uint64_t offset = 0;
    for (size_t i = 0; i < self->spooled_count; offset += self->spooled[i++].size) {
        self->source.line = self->spooled[i].line;
        if (!spool_read(self->spool, offset, self->spooled[i].size, &text, error))
            return false;
        if (!result_list_add(self->list, buf_span(&text), error))
            return source_error_at(&self->source);
    }
    return true;
}

bool result_list_read(struct result_list *list, const char *path, struct error *error)
{
    struct spool_pool *pool = spool_pool_create(64 << 20);
    struct reader self = {.list = list, .spool = spool_create(pool)};
    bool valid = source_open(&self.source, path, error) && take_all(&self, error) &&
                 parse_spooled(&self, error);
    source_close(&self.source);
    free(self.spooled);
    spool_destroy(self.spool);
    spool_pool_destroy(pool);
    return valid;
}
