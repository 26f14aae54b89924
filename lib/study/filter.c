#include "study/filter.h"

#include <string.h>

#include "base/mem.h"
#include "base/range.h"
#include "base/words.h"

static bool find_setting(const struct study *study, struct span name, study_set *set,
                         struct error *error)
{
    study_set one = study_find(study, name);
    *set |= one;
    if (one)
        return true;
    struct buf names = {0};
    for (size_t i = 0; i < study->setting_count; i++)
        buf_printf(&names, "%s%s", i ? ", " : "", study->settings[i].name);
    error_input(error, "the results have no setting '%.*s', only %s", SPAN_BRIEF(name),
                buf_text(&names));
    buf_free(&names);
    return false;
}

bool filter_settings(const struct study *study, struct span words, study_set *set,
                     struct error *error)
{
    for (struct span word; words_next(&words, &word);)
        for (struct span name; span_split(&word, ',', &name);)
            if (!find_setting(study, name, set, error))
                return false;
    return true;
}

static bool is_listed(const struct study_value *value, struct span list)
{
    bool listed = span_is(list, value->text);
    for (struct span item; !listed && span_split(&list, ',', &item);) {
        char *text = mem_strndup(item.data, item.size);
        double number = 0;
        listed = !strcmp(text, value->text) ||
                 (range_parse_amount(text, &number) && number == value->number);
        free(text);
    }
    return listed;
}

/* Marks the runs that do not meet `condition`. */
static bool select_runs(const struct study *study, struct span condition, bool *is_dropped,
                        struct error *error)
{
    struct span name;
    struct span values = condition;
    study_set one = 0;
    span_split(&values, '=', &name);
    if (!find_setting(study, name, &one, error))
        return false;
    for (size_t i = 0; i < study->all.count; i++)
        is_dropped[i] |= !is_listed(study_value(&study->runs[i], one), values);
    return true;
}

bool filter_runs(struct result_list *results, struct span conditions, struct error *error)
{
    struct study *study = study_create(results, error);
    bool *is_dropped = mem_array(bool, results->count);
    bool valid = study;
    for (struct span condition; valid && words_next(&conditions, &condition);)
        valid = select_runs(study, condition, is_dropped, error);
    study_destroy(study);
    size_t kept = 0;
    for (size_t i = 0; i < results->count; i++)
        if (is_dropped[i])
            json_decref(results->each[i].document);
        else
            results->each[kept++] = results->each[i];
    results->count = kept;
    free(is_dropped);
    return valid && (kept || error_input(error, "no run has those settings"));
}
