#include "study/grid.h"

#include <string.h>
#include <sys/param.h>

#include "base/mem.h"
#include "base/range.h"
#include "base/strmap.h"
#include "base/words.h"
#include "io/escape.h"

struct grid_dimension {
    struct options_entry entry;
    char *flag_as_yes; /* "--name=yes", for a flag */
    char **values;
    size_t count;
    struct strmap known;
};

static bool is_yes_or_no(struct span word)
{
    return span_is(word, "yes") || span_is(word, "no");
}

static bool add_value(struct grid_dimension *dimension, const char *text, struct error *error)
{
    uint32_t count = (uint32_t)dimension->count;
    if (*strmap_add(&dimension->known, span_of(text), count) < count)
        return true;
    *mem_append(dimension->values, dimension->count) = mem_strdup(text);
    if (dimension->count > GRID_CELLS_MAX)
        return error_input(error, "there are over %d runs", GRID_CELLS_MAX);
    if (dimension->flag_as_yes)
        return is_yes_or_no(span_of(text)) || error_input(error, "'%s' is not yes or no", text);
    return dimension->entry.set(dimension->entry.target, dimension->values[count], error);
}

/* A distribution and a list of columns have commas of their own. */
static bool takes_lists(const struct options_entry *entry)
{
    return !entry->argument ||
           (strcmp(entry->argument, "DIST") != 0 && !strchr(entry->argument, ','));
}

/* A path may have a colon. */
static bool add_item(struct grid_dimension *dimension, struct span item, struct error *error)
{
    AUTO(buf_free) struct buf words = {0};
    bool is_path = dimension->entry.argument && strcmp(dimension->entry.argument, "FILE") == 0;
    bool is_range = !is_path && span_find(item, ':') < item.size;
    if (!is_range)
        words_add(&words, item);
    bool valid = !is_range || range_expand(item, &words, error);
    for (struct span rest = buf_span(&words), word; valid && words_next(&rest, &word);)
        valid = add_value(dimension, word.data, error);
    return valid;
}

/* The repeats of an option such as --map are parts of one value, which commas join. */
static bool add_part(struct grid_dimension *dimension, const char *text, struct error *error)
{
    if (!dimension->count)
        return add_value(dimension, text, error);
    char *joined = mem_printf("%s,%s", dimension->values[0], text);
    free(dimension->values[0]);
    dimension->values[0] = joined;
    return dimension->entry.set(dimension->entry.target, text, error);
}

static bool collect(void *target, const char *value, struct error *error)
{
    struct grid_dimension *dimension = target;
    if (span_starts_with(span_of(dimension->entry.argument ?: ""), "KEY="))
        return add_part(dimension, value, error);
    if (!*value || !takes_lists(&dimension->entry))
        return add_value(dimension, value, error);
    for (struct span rest = span_of(value), item; span_split(&rest, ',', &item);)
        if (!add_item(dimension, item, error))
            return false;
    return true;
}

void grid_start(struct grid *grid, struct options_list *list, size_t first)
{
    *grid = (struct grid){.dimensions = mem_array(struct grid_dimension, list->count)};
    for (struct options_entry *entry = &list->entries[first]; entry->name; entry++) {
        struct grid_dimension *dimension = &grid->dimensions[grid->count++];
        dimension->entry = *entry;
        if (!entry->argument) {
            dimension->flag_as_yes = mem_printf("--%s=yes", entry->name);
            entry->argument = "[yes,no]";
        }
        entry->set = collect;
        entry->target = dimension;
    }
}

void grid_free(struct grid *grid)
{
    for (size_t i = 0; !grid->is_view && i < grid->count; i++) {
        for (size_t n = 0; n < grid->dimensions[i].count; n++)
            free(grid->dimensions[i].values[n]);
        free(grid->dimensions[i].values);
        strmap_free(&grid->dimensions[i].known);
        free(grid->dimensions[i].flag_as_yes);
    }
    free(grid->dimensions);
}

static struct grid_dimension *find(const struct grid *grid, const char *name)
{
    for (size_t i = 0; i < grid->count; i++)
        if (strcmp(grid->dimensions[i].entry.name, name) == 0)
            return &grid->dimensions[i];
    return NULL;
}

void grid_add_to_view(struct grid *view, const struct grid *grid, const char *name)
{
    const struct grid_dimension *dimension = find(grid, name);
    if (dimension && dimension->count)
        *mem_append(view->dimensions, view->count) = *dimension;
}

void grid_complete_flags(const struct grid *grid, char **argv)
{
    for (; *argv && strcmp(*argv, "--") != 0; argv++) {
        const struct grid_dimension *flag = strncmp(*argv, "--", 2) ? NULL : find(grid, *argv + 2);
        const char *next = argv[1] ? argv[1] : "";
        if (flag && flag->flag_as_yes && !is_yes_or_no((struct span){next, strcspn(next, ",")}))
            *argv = flag->flag_as_yes;
    }
}

bool grid_add(struct grid *grid, const char *name, const char *values, struct error *error)
{
    return collect(find(grid, name), values, error);
}

const char *grid_value(const struct grid *grid, const char *name, size_t index)
{
    const struct grid_dimension *dimension = find(grid, name);
    return dimension && index < dimension->count ? dimension->values[index] : NULL;
}

size_t grid_size(const struct grid *grid)
{
    size_t size = 1;
    for (size_t i = 0; i < grid->count; i++)
        size = MIN(size * MAX(grid->dimensions[i].count, 1), GRID_CELLS_MAX + 1);
    return size;
}

/* Returns an option's value in a cell, or NULL if the option is not given there. */
static const char *value_in(const struct grid *grid, size_t cell, size_t index)
{
    const struct grid_dimension *dimension = &grid->dimensions[index];
    if (!dimension->count)
        return NULL;
    for (size_t i = index + 1; i < grid->count; i++)
        cell /= MAX(grid->dimensions[i].count, 1);
    const char *value = dimension->values[cell % dimension->count];
    return dimension->flag_as_yes && strcmp(value, "no") == 0 ? NULL : value;
}

bool grid_apply(const struct grid *grid, size_t cell, grid_setter *set, void *context,
                struct error *error)
{
    for (size_t i = 0; i < grid->count; i++) {
        const struct grid_dimension *dimension = &grid->dimensions[i];
        const char *value = value_in(grid, cell, i);
        if (value &&
            !set(context, dimension->entry.name, dimension->flag_as_yes ? NULL : value, error))
            return false;
    }
    return true;
}

void grid_write(struct buf *out, const struct grid *grid, size_t cell)
{
    for (size_t i = 0; i < grid->count; i++) {
        const char *value = value_in(grid, cell, i);
        if (value)
            buf_printf(out, " --%s", grid->dimensions[i].entry.name);
        if (value && !grid->dimensions[i].flag_as_yes) {
            buf_add_byte(out, ' ');
            escape_shell(out, span_of(value));
        }
    }
}
