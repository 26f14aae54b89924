#include "base/options.h"

#include <math.h>
#include <string.h>

#include "base/buf.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/words.h"

bool options_set_flag(void *target, const char *value, struct error *error)
{
    *(bool *)target = true;
    return true;
}

bool options_set_text(void *target, const char *value, struct error *error)
{
    if (!*value)
        return error_input(error, "the value is empty");
    *(const char **)target = value;
    return true;
}

bool options_add_word(void *target, const char *value, struct error *error)
{
    words_add(target, span_of(value));
    return true;
}

bool options_set_u16_positive(void *target, const char *value, struct error *error)
{
    uint64_t count = 0;
    bool valid = number_parse(value, 1, UINT16_MAX, &count, error);
    *(uint16_t *)target = (uint16_t)count;
    return valid;
}

bool options_set_u16(void *target, const char *value, struct error *error)
{
    uint64_t amount = 0;
    bool valid = number_parse(value, 0, UINT16_MAX, &amount, error);
    *(uint16_t *)target = (uint16_t)amount;
    return valid;
}

static bool parse_whole(const char *text, double max, uint64_t *value, struct error *error)
{
    double real = 0;
    if (!number_parse_real(text, &real, error) || real < 1 || real > max ||
        fabs(real - round(real)) > real * 1e-15)
        return error_input(error, "'%s' is not a whole number from 1 to %.0f", text, max);
    *value = (uint64_t)round(real);
    return true;
}

bool options_set_u32_positive(void *target, const char *value, struct error *error)
{
    uint64_t number = 0;
    bool valid = parse_whole(value, 1e9, &number, error);
    *(uint32_t *)target = (uint32_t)number;
    return valid;
}

bool options_set_u64_positive(void *target, const char *value, struct error *error)
{
    return parse_whole(value, 1e12, target, error);
}

bool options_set_positive(void *target, const char *value, struct error *error)
{
    return number_parse_real(value, target, error) &&
           (*(double *)target > 0 || error_input(error, "it must be above 0"));
}

bool options_set_share(void *target, const char *value, struct error *error)
{
    return options_set_positive(target, value, error) &&
           (*(double *)target <= 1 ||
            error_input(error, "'%s' is over 1; write a share as in 0.8 or 80%%", value));
}

bool options_set_size(void *target, const char *value, struct error *error)
{
    return number_parse_size(value, target, error);
}

bool options_set_seed(void *target, const char *value, struct error *error)
{
    return number_parse(value, 0, UINT64_MAX, target, error);
}

bool options_set_duration(void *target, const char *value, struct error *error)
{
    return number_parse_duration(value, target, error);
}

bool options_set_timeout(void *target, const char *value, struct error *error)
{
    return number_parse_duration(value, target, error) &&
           (*(int64_t *)target > 0 ||
            error_input(error, "it must be above 0; leave it out to have no limit"));
}

bool options_choose(const char *const *names, const char *value, unsigned *choice,
                    struct error *error)
{
    for (*choice = 0; names[*choice]; ++*choice)
        if (strcmp(names[*choice], value) == 0)
            return true;
    AUTO(buf_free) struct buf all = {0};
    for (size_t i = 0; names[i]; i++)
        buf_printf(&all, "%s%s", !i ? "" : names[i + 1] ? ", " : " or ", names[i]);
    return error_input(error, "'%s' is not %s", value, buf_text(&all));
}

void options_list_add(struct options_list *list, const struct options_entry *entries)
{
    for (; entries->name; entries++)
        *mem_append(list->entries, list->count) = *entries;
    list->entries = mem_grow(list->entries, list->count, sizeof *list->entries);
    list->entries[list->count] = (struct options_entry){0};
}

struct options_entry *options_list_find(const struct options_list *list, const char *name)
{
    struct options_entry *entry = list->entries;
    while (strcmp(entry->name, name) != 0)
        entry++;
    return entry;
}
