#include "study/study.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "base/range.h"
#include "base/strmap.h"
#include "base/words.h"
#include "io/escape.h"
#include "io/json_document.h"
#include "sim/scheduler.h"

study_set study_next(study_set *rest)
{
    study_set first = *rest & -*rest;
    *rest ^= first;
    return first;
}

const struct study_setting *study_setting(const struct study *study, study_set one)
{
    return &study->settings[__builtin_ctzll(one)];
}

const struct study_value *study_value(const struct study_run *run, study_set one)
{
    return &run->values[__builtin_ctzll(one)];
}

study_set study_find(const struct study *study, struct span name)
{
    for (size_t i = 0; i < study->setting_count; i++)
        if (span_is(name, study->settings[i].name) || span_is(name, study->settings[i].key))
            return (study_set)1 << i;
    return 0;
}

study_set study_common(const struct study *study)
{
    study_set given = 0;
    for (size_t i = 0; i < study->setting_count; i++)
        given |= (study_set)!study->runs[0].values[i].is_default << i;
    return given & ~study->varying;
}

bool study_is_of_batches(const struct study *study)
{
    return group_any_above(&study->all, RESULT_FIGURE(makespan_s), 0) &&
           !group_any_above(&study->all, RESULT_FIGURE(arrivals_per_s), 0);
}

static enum study_role role_of(const struct study_setting *setting)
{
    const char *key = setting->key;
    if ((setting->option && setting->option->traits & SIM_ASSUMED) || strcmp(key, "rate") == 0 ||
        strcmp(key, "speedup") == 0)
        return STUDY_LOAD;
    if (strcmp(key, "seed") == 0)
        return STUDY_SEED;
    return setting->is_option_of_trace || strcmp(key, "trace") == 0 ? STUDY_TRACE : STUDY_CHOICE;
}

static bool add_setting(struct study *study, const char *key, bool is_option_of_trace)
{
    for (size_t i = 0; i < study->setting_count; i++)
        if (strcmp(study->settings[i].key, key) == 0)
            return true;
    if (study->setting_count == STUDY_SETTINGS_MAX)
        return false;
    AUTO_FREE char *name = result_path_name(key, '-');
    study->settings[study->setting_count++] =
        (struct study_setting){mem_strdup(key), escape_to_name(span_of(name)),
                               result_path_unit(span_of(key)), is_option_of_trace, NULL};
    return true;
}

static bool add_members(struct study *study, bool of_trace)
{
    bool fits = true;
    for (const struct study_run *run = study->runs; run < study->runs + study->all.count; run++) {
        const char *key = NULL;
        json_t *value = NULL;
        json_object_foreach (of_trace ? run->result->trace_options : run->result->settings, key,
                             value)
            fits = fits && add_setting(study, key, of_trace);
    }
    return fits;
}

/* Finds the option behind each setting, and the defaults that results leave out. */
static void find_options(struct study *study)
{
    AUTO_FREE const struct sim_option **options = registry_options();
    AUTO(result_values_free) struct result_values defaults = {0};
    for (size_t n = 0; options[n]; n++) {
        union sim_option_value preset = {0};
        sim_option_preset(options[n], &preset);
        sim_option_record(options[n], &preset, &defaults);
        for (size_t i = 0; i < study->setting_count; i++)
            if (strcmp(study->settings[i].key, defaults.each[n].key) == 0)
                study->settings[i].option = options[n];
    }
    result_values_add(&defaults, SCENARIO_GROW_SHARE_KEY,
                      (struct result_value){.type = RESULT_REAL});
    study->defaults = result_json_values(&defaults);
}

/* These have a key of their own in a result. */
static const char *const own_keys[] = {"trace", "scheduler", "source", "slots", "nodes", "seed"};

static char *text_of(const json_t *json, enum unit unit)
{
    if (!json || json_is_null(json))
        return mem_strdup("");
    if (json_is_boolean(json))
        return mem_strdup(json_is_true(json) ? "yes" : "no");
    if (json_is_string(json))
        return escape_to_name(span_of(json_string_value(json)));
    if (json_is_real(json) || (json_is_integer(json) && unit != UNIT_PLAIN))
        return mem_strdup(unit_format_to(json_number_value(json), unit, 9).text);
    AUTO(buf_free) struct buf text = {0};
    json_document_write(&text, json);
    return escape_to_name((struct span){text.data, text.size - 1});
}

/* The options of a trace are kept as they were typed. */
static double number_of(const json_t *json, struct study_setting *setting)
{
    if (!json_is_string(json) || !setting->is_option_of_trace)
        return json_is_number(json) ? json_number_value(json) : NAN;
    const char *text = json_string_value(json);
    double number = NAN;
    if (!range_parse_amount(text, &number))
        return NAN;
    if (text[strlen(text) - 1] == 's')
        setting->unit = UNIT_SECONDS;
    return number;
}

/* Returns the value that a result states for a setting, or NULL. */
static json_t *stated(const struct study *study, const struct result_json *result, size_t index)
{
    const struct study_setting *setting = &study->settings[index];
    /* The size that --utilization finds is an outcome, and differs from trace to trace. */
    if (strcmp(setting->key, "nodes") == 0 && json_object_get(result->settings, "utilization"))
        return NULL;
    return json_object_get(index < ARRAY_LENGTH(own_keys) ? result->document
                           : setting->is_option_of_trace  ? result->trace_options
                                                          : result->settings,
                           setting->key);
}

/* Returns the value of a setting for the runs whose scheduler lacks its option. A default above 0
 * does not apply to them. A file, such as that of --usage, describes the tasks under any scheduler,
 * so if the other runs agree on it, these share it and all are compared in one answer. */
static json_t *value_if_unused(const struct study *study, size_t index, json_t *preset)
{
    json_t *shared = NULL;
    for (size_t i = 0; study->settings[index].option->input && i < study->all.count; i++) {
        json_t *value = stated(study, study->runs[i].result, index);
        if (shared && value && !json_equal(shared, value))
            return preset;
        shared = shared ?: value;
    }
    return shared ?: json_number_value(preset) > 0 ? NULL : preset;
}

/* Adds to `names` the schedulers that lack a setting's option, and whose runs never state it. */
static void find_non_users(const struct study *study, size_t index, struct strmap *names)
{
    const struct sim_option *option = study->settings[index].option;
    for (size_t i = 0; registry_at(i); i++)
        strmap_add(names, span_of(registry_at(i)->name),
                   !registry_has_option(registry_at(i), option->name));
    for (size_t i = 0; i < study->all.count; i++)
        if (stated(study, study->runs[i].result, index))
            *strmap_add(names, span_of(study->runs[i].result->scheduler), false) = false;
}

static void fill_setting(struct study *study, size_t index)
{
    struct study_setting *setting = &study->settings[index];
    bool has_preset = index >= ARRAY_LENGTH(own_keys) && !setting->is_option_of_trace;
    json_t *preset = has_preset ? json_object_get(study->defaults, setting->key) : NULL;
    json_t *if_unused = NULL;
    AUTO(strmap_free) struct strmap non_users = {0};
    if (has_preset && setting->option) {
        find_non_users(study, index, &non_users);
        if_unused = value_if_unused(study, index, preset);
    }
    for (struct study_run *run = study->runs; run < study->runs + study->all.count; run++) {
        const uint32_t *is_unused = strmap_get(&non_users, span_of(run->result->scheduler));
        json_t *given = stated(study, run->result, index);
        json_t *json = given ?: is_unused && *is_unused ? if_unused : preset;
        double number = number_of(json, setting);
        run->values[index] = (struct study_value){text_of(json, setting->unit), number, json,
                                                  !given && (!json || json == preset)};
        if (strcmp(run->values[index].text, study->runs[0].values[index].text) != 0)
            study->varying |= (study_set)1 << index;
    }
    study->roles[role_of(setting)] |= (study_set)1 << index;
}

struct study *study_create(const struct result_list *results, struct error *error)
{
    size_t count = results->count;
    struct study *study = mem_new(struct study);
    study->runs = mem_array(struct study_run, count);
    study->all = (struct study_group){mem_array(const struct study_run *, count), count};
    for (size_t i = 0; i < count; i++) {
        study->runs[i].result = &results->each[i];
        study->all.runs[i] = &study->runs[i];
    }

    /* The order of the settings is that of a table's columns, and of the words of a label. */
    for (size_t i = 0; i < ARRAY_LENGTH(own_keys); i++)
        add_setting(study, own_keys[i], false);
    bool fits = add_members(study, true) && add_members(study, false);
    for (size_t i = 0; i < count; i++)
        study->runs[i].values = mem_array(struct study_value, study->setting_count);
    if (!fits) {
        error_input(error, "the results have over %d different settings", STUDY_SETTINGS_MAX);
        study_destroy(study);
        return NULL;
    }
    find_options(study);
    for (size_t i = 0; i < study->setting_count; i++)
        fill_setting(study, i);
    return study;
}

void study_destroy(struct study *study)
{
    if (!study)
        return;
    for (size_t i = 0; i < study->setting_count; i++) {
        for (size_t n = 0; n < study->all.count; n++)
            free(study->runs[n].values[i].text);
        free(study->settings[i].key);
        free(study->settings[i].name);
    }
    for (size_t n = 0; n < study->all.count; n++)
        free(study->runs[n].values);
    free(study->runs);
    free(study->all.runs);
    json_decref(study->defaults);
    free(study);
}

static void add_words(struct buf *label, const char *name, const struct study_value *value)
{
    if (label->size)
        buf_add_text(label, ", ");
    if (strcmp(name, "trace") == 0 || strcmp(name, "scheduler") == 0 || strcmp(name, "source") == 0)
        buf_add_text(label, value->text);
    else if (json_is_true(value->json))
        buf_add_text(label, name);
    else if (json_is_false(value->json) || !*value->text)
        buf_printf(label, "no %s", name);
    else
        buf_printf(label, "%s %s", name, value->text);
}

char *study_label(const struct study *study, const struct study_run *run, study_set settings)
{
    /* A default is left out, unless it is a number above 0, or the label would be empty. */
    study_set shown = 0;
    for (study_set rest = settings, one; (one = study_next(&rest));)
        if (!study_value(run, one)->is_default || study_value(run, one)->number > 0)
            shown |= one;
    struct buf label = {0};
    for (study_set rest = shown ? shown : settings, one; (one = study_next(&rest));)
        add_words(&label, study_setting(study, one)->name, study_value(run, one));
    return buf_text(&label);
}

static bool find_setting(const struct study *study, struct span name, study_set *set,
                         struct error *error)
{
    study_set one = study_find(study, name);
    *set |= one;
    if (one)
        return true;
    AUTO(buf_free) struct buf names = {0};
    for (size_t i = 0; i < study->setting_count; i++)
        buf_printf(&names, "%s%s", i ? ", " : "", study->settings[i].name);
    return error_input(error, "the results have no setting '%.*s', only %s", SPAN_BRIEF(name),
                       buf_text(&names));
}

bool study_find_all(const struct study *study, struct span words, study_set *set,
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
        AUTO_FREE char *text = mem_strndup(item.data, item.size);
        double number = 0;
        listed = !strcmp(text, value->text) ||
                 (range_parse_amount(text, &number) && number == value->number);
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

bool study_filter(struct result_list *results, struct span conditions, struct error *error)
{
    struct study *study = study_create(results, error);
    AUTO_FREE bool *is_dropped = mem_array(bool, results->count);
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
    return valid && (kept || error_input(error, "no run has those settings"));
}

struct groups group_split(const struct study_group *runs, study_set settings)
{
    struct groups groups = {0};
    AUTO(strmap_free) struct strmap numbers = {0};
    AUTO(buf_free) struct buf key = {0};
    for (size_t i = 0; i < runs->count; i++) {
        key.size = 0;
        for (study_set rest = settings, one; (one = study_next(&rest));)
            buf_printf(&key, "%s\n", study_value(runs->runs[i], one)->text);
        uint32_t number = *strmap_add(&numbers, span_of(buf_text(&key)), (uint32_t)groups.count);
        if (number >= groups.count)
            *mem_append(groups.groups, groups.count) = (struct study_group){0};
        struct study_group *group = &groups.groups[number];
        group->runs = mem_grow(group->runs, group->count, sizeof(const struct study_run *));
        group->runs[group->count++] = runs->runs[i];
    }
    return groups;
}

void group_free(struct groups *groups)
{
    for (size_t i = 0; i < groups->count; i++)
        free(groups->groups[i].runs);
    free(groups->groups);
}

struct study_group group_like(const struct study_group *runs, const struct study_run *model,
                              study_set settings)
{
    struct study_group like = {mem_array(const struct study_run *, runs->count), 0};
    for (size_t i = 0; i < runs->count; i++) {
        bool agrees = true;
        for (study_set rest = settings, one; (one = study_next(&rest));)
            agrees &= !strcmp(study_value(runs->runs[i], one)->text, study_value(model, one)->text);
        if (agrees)
            like.runs[like.count++] = runs->runs[i];
    }
    return like;
}

size_t group_overloaded(const struct study_group *runs)
{
    size_t count = 0;
    for (size_t i = 0; i < runs->count; i++)
        count += runs->runs[i]->result->overloaded;
    return count;
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double quantile(const double *sorted, size_t count, double share)
{
    double rank = share * (double)(count - 1);
    double below = sorted[(size_t)floor(rank)];
    return below + (rank - floor(rank)) * (sorted[(size_t)ceil(rank)] - below);
}

struct group_quartiles group_quartiles_of(double *values, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(values[i]))
            values[kept++] = values[i];
    if (!kept)
        return (struct group_quartiles){NAN, NAN, NAN};
    qsort(values, kept, sizeof *values, compare_numbers);
    return (struct group_quartiles){quantile(values, kept, 0.25), quantile(values, kept, 0.5),
                                    quantile(values, kept, 0.75)};
}

struct group_quartiles group_measure(const struct study_group *runs, size_t figure)
{
    AUTO_FREE double *values = mem_array(double, runs->count);
    for (size_t i = 0; i < runs->count; i++)
        values[i] = result_figure(&runs->runs[i]->result->figures, figure);
    return group_quartiles_of(values, runs->count);
}

bool group_any_above(const struct study_group *runs, size_t figure, double least)
{
    for (size_t i = 0; i < runs->count; i++)
        if (result_figure(&runs->runs[i]->result->figures, figure) > least)
            return true;
    return false;
}

struct basis group_basis(const struct study_group *runs)
{
    struct basis basis = {0};
    for (size_t i = 0; i < runs->count; i++) {
        basis.asked_for |= runs->runs[i]->result->basis.asked_for;
        basis.assumed |= runs->runs[i]->result->basis.assumed;
    }
    return basis;
}
