#include "study/study.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "base/range.h"
#include "io/escape.h"
#include "io/json_document.h"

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

static enum study_role role_of(const char *key, bool is_option_of_trace)
{
    static const char *const loads[] = {"nodes",
                                        "utilization",
                                        "load",
                                        "rate",
                                        "speedup",
                                        "surge",
                                        "cluster",
                                        "power_cap_w",
                                        "cap_from_s",
                                        "cap_for_s",
                                        "utilities",
                                        "usage",
                                        "cpus",
                                        "storage",
                                        "warmup",
                                        "floor_s",
                                        "backlog",
                                        "net_delay_s",
                                        "rack_fetch_s",
                                        "remote_fetch_s",
                                        "rack_bandwidth_bps",
                                        "remote_bandwidth_bps"};
    for (size_t i = 0; i < ARRAY_LENGTH(loads); i++)
        if (strcmp(key, loads[i]) == 0)
            return STUDY_LOAD;
    if (strcmp(key, "seed") == 0)
        return STUDY_SEED;
    return is_option_of_trace || strcmp(key, "trace") == 0 ? STUDY_TRACE : STUDY_CHOICE;
}

static bool add_setting(struct study *study, const char *key, bool is_option_of_trace)
{
    for (size_t i = 0; i < study->setting_count; i++)
        if (strcmp(study->settings[i].key, key) == 0)
            return true;
    if (study->setting_count == STUDY_SETTINGS_MAX)
        return false;
    char *name = outcome_name(key, '-');
    study->roles[role_of(key, is_option_of_trace)] |= (study_set)1 << study->setting_count;
    study->settings[study->setting_count++] =
        (struct study_setting){mem_strdup(key), escape_to_name(span_of(name)),
                               outcome_unit(span_of(key)), is_option_of_trace};
    free(name);
    return true;
}

static bool add_members(struct study *study, const char *object)
{
    bool fits = true;
    for (size_t i = 0; fits && i < json_array_size(study->results); i++) {
        json_t *members = json_object_get(json_array_get(study->results, i), object);
        const char *key = NULL;
        json_t *value = NULL;
        json_object_foreach (members, key, value)
            fits = fits && add_setting(study, key, strcmp(object, "trace_options") == 0);
    }
    return fits;
}

/* These have a key of their own in a result. */
static const char *const own_keys[] = {"trace", "scheduler", "source", "slots", "nodes", "seed"};

/* Their order is that of a table's columns, and of the words of a label. */
static bool list_settings(struct study *study)
{
    for (size_t i = 0; i < ARRAY_LENGTH(own_keys); i++)
        add_setting(study, own_keys[i], false);
    return add_members(study, "trace_options") && add_members(study, "settings");
}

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
    struct buf text = {0};
    json_document_write(&text, json);
    char *name = escape_to_name((struct span){text.data, text.size - 1});
    buf_free(&text);
    return name;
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

static struct study_value value_in(struct study *study, const json_t *result, size_t index)
{
    struct study_setting *setting = &study->settings[index];
    const json_t *settings = json_object_get(result, "settings");
    const json_t *holder = index < ARRAY_LENGTH(own_keys) ? result
                           : setting->is_option_of_trace  ? json_object_get(result, "trace_options")
                                                          : settings;
    json_t *json = json_object_get(holder, setting->key);
    /* The size that --utilization finds is an outcome, and differs from trace to trace. */
    if (strcmp(setting->key, "nodes") == 0 && json_object_get(settings, "utilization"))
        json = NULL;
    bool is_default = !json;
    if (is_default && holder == settings)
        json = json_object_get(study->defaults, setting->key);
    double number = number_of(json, setting);
    return (struct study_value){text_of(json, setting->unit), number, json, is_default};
}

static void add_run(struct study *study, json_t *result)
{
    struct study_run *run = &study->runs[study->all.count];
    study->all.runs[study->all.count++] = run;
    run->result = result;
    run->overloaded = json_is_true(json_object_get(result, "overloaded"));
    run->values = mem_array(struct study_value, study->setting_count);
    for (size_t i = 0; i < study->setting_count; i++) {
        run->values[i] = value_in(study, result, i);
        if (strcmp(run->values[i].text, study->runs[0].values[i].text) != 0)
            study->varying |= (study_set)1 << i;
    }
}

struct study *study_create(json_t *results, json_t *defaults, struct error *error)
{
    struct study *study = mem_new(struct study);
    study->results = json_incref(results);
    study->defaults = json_incref(defaults);
    if (!list_settings(study)) {
        error_input(error, "the results have over %d different settings", STUDY_SETTINGS_MAX);
        study_destroy(study);
        return NULL;
    }
    study->runs = mem_array(struct study_run, json_array_size(results));
    study->all.runs = mem_array(const struct study_run *, json_array_size(results));
    for (size_t i = 0; i < json_array_size(results); i++)
        add_run(study, json_array_get(results, i));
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
    json_decref(study->results);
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
    /* A default goes without saying, unless it is a number above 0, or all there is to say. */
    study_set said = 0;
    for (study_set rest = settings, one; (one = study_next(&rest));)
        if (!study_value(run, one)->is_default || study_value(run, one)->number > 0)
            said |= one;
    struct buf label = {0};
    for (study_set rest = said ? said : settings, one; (one = study_next(&rest));)
        add_words(&label, study_setting(study, one)->name, study_value(run, one));
    return buf_text(&label);
}
