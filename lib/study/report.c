#include "study/report.h"

#include <math.h>
#include <string.h>

#include "base/mem.h"
#include "base/strmap.h"
#include "io/json_document.h"
#include "sim/baseline.h"
#include "study/answer.h"

static const struct measure {
    const char *heading;
    size_t figure;
    enum unit unit;
} measures[] = {
    {"tasks/s", RESULT_FIGURE(tasks_per_s), UNIT_PLAIN},
    {"busy", RESULT_FIGURE(utilization), UNIT_SHARE},
    {"wait p50", RESULT_FIGURE(wait_s.p50), UNIT_SECONDS},
    {"wait p99", RESULT_FIGURE(wait_s.p99), UNIT_SECONDS},
    {"slowdown p50", RESULT_FIGURE(slowdown.p50), UNIT_PLAIN},
    {"slowdown p99", RESULT_FIGURE(slowdown.p99), UNIT_PLAIN},
};

static const struct measure costs[] = {
    {"fairness", RESULT_FIGURE(fairness), UNIT_SHARE},
    {"on data", RESULT_FIGURE(locality.node), UNIT_SHARE},
    {"across racks", RESULT_FIGURE(cross_rack_bytes), UNIT_BYTES},
    {"work lost", RESULT_FIGURE(preemption.lost_s), UNIT_SECONDS},
    {"computing", RESULT_FIGURE(energy.computing_j), UNIT_JOULES},
    {"cooling", RESULT_FIGURE(energy.cooling_j), UNIT_JOULES},
    {"peak power", RESULT_FIGURE(peak_w), UNIT_WATTS},
    {"peak inlet", RESULT_FIGURE(peak_inlet_c), UNIT_CELSIUS},
    {"overload", RESULT_FIGURE(overload), UNIT_SHARE},
};

/* Returns `settings`, or the scheduler if that is empty, so that a single run has a name too. */
static study_set or_scheduler(const struct study *study, study_set settings)
{
    return settings ? settings : study_find(study, span_of("scheduler"));
}

/* Starts the table and its heading, with a column for each setting. `layout` is for the others. */
static void begin(struct report_sheet *sheet, const struct study *study, study_set settings,
                  const char *layout)
{
    char *end = sheet->layout;
    for (study_set one; (one = study_next(&settings));) {
        *end++ = isnan(study_value(study->runs, one)->number) ? 'l' : 'r';
        buf_printf(&sheet->row, "%s\t", study_setting(study, one)->name);
    }
    memcpy(end, layout, strlen(layout) + 1);
    sheet->table = (struct text_table){.layout = sheet->layout};
}

static void add_settings(struct buf *row, const struct study_run *run, study_set settings)
{
    for (study_set one; (one = study_next(&settings));)
        buf_printf(row, "%s\t", *study_value(run, one)->text ? study_value(run, one)->text : "-");
}

static void end_row(struct report_sheet *sheet)
{
    text_table_add(&sheet->table, "%s", buf_text(&sheet->row));
    buf_free(&sheet->row);
}

static bool has_column(size_t figure, bool has_makespan)
{
    for (size_t i = 0; i < ARRAY_LENGTH(measures); i++)
        if (measures[i].figure == figure)
            return true;
    return has_makespan && figure == RESULT_FIGURE(makespan_s);
}

void report_table_of_runs(struct report_sheet *sheet, const struct advice *advice)
{
    const struct study *study = advice->study;
    study_set settings = or_scheduler(study, study->varying);
    bool sized = study_find(study, span_of("utilization"));
    if (sized)
        settings &= ~study_find(study, span_of("nodes"));
    /* What counts for a batch is when it ends. */
    bool timed = study_is_of_batches(study);
    /* The goal's figure comes last, so that the other columns keep their places. */
    bool adds_goal = !has_column(advice->goal.figure, timed);
    AUTO_FREE char *layout = mem_printf("%.*srrrrrrl", sized + timed + adds_goal, "rrr");
    begin(sheet, study, settings, layout);
    buf_printf(&sheet->row, "%s%s", sized ? "nodes\t" : "", timed ? "makespan\t" : "");
    for (size_t i = 0; i < ARRAY_LENGTH(measures); i++)
        buf_printf(&sheet->row, "%s\t", measures[i].heading);
    buf_add_text(&sheet->row, adds_goal ? advice->goal_name : "");
    end_row(sheet);
    for (const struct study_run *run = study->runs; run < study->runs + study->all.count; run++) {
        add_settings(&sheet->row, run, settings);
        double nodes = run->result->figures.nodes;
        if (sized)
            buf_printf(&sheet->row, isnan(nodes) ? "-\t" : "%.0f\t", nodes);
        if (timed)
            buf_printf(&sheet->row, "%s\t",
                       unit_format(run->result->figures.makespan_s, UNIT_SECONDS).text);
        for (size_t i = 0; i < ARRAY_LENGTH(measures); i++) {
            double value = result_figure(&run->result->figures, measures[i].figure);
            buf_printf(&sheet->row, "%s\t", unit_format(value, measures[i].unit).text);
        }
        double limited = result_figure(&run->result->figures, advice->goal.figure);
        if (adds_goal)
            buf_printf(&sheet->row, "%s\t", unit_format(limited, advice->goal.unit).text);
        buf_add_text(&sheet->row, run->result->overloaded ? "overloaded" : "");
        end_row(sheet);
    }
}

bool report_table_of_costs(struct report_sheet *sheet, const struct advice *advice,
                           const struct advice_case *one)
{
    const struct measure *shown[ARRAY_LENGTH(costs)];
    char layout[ARRAY_LENGTH(costs) + 1] = "";
    size_t count = 0;
    struct basis basis = group_basis(&one->at_answer);
    for (const struct measure *cost = costs; cost < costs + ARRAY_LENGTH(costs); cost++) {
        if (basis_shows(basis, cost->figure) && group_any_above(&one->at_answer, cost->figure, 0)) {
            layout[count] = 'r';
            shown[count++] = cost;
        }
    }
    if (!count)
        return false;
    study_set settings = or_scheduler(advice->study, advice->choices | advice->axis);
    begin(sheet, advice->study, settings, layout);
    for (size_t k = 0; k < count; k++)
        buf_printf(&sheet->row, "%s%s\t", shown[k]->heading,
                   basis_assumes(basis, shown[k]->figure) ? "*" : "");
    end_row(sheet);
    AUTO(group_free) struct groups candidates = group_split(&one->at_answer, advice->choices);
    for (size_t i = 0; i < candidates.count; i++) {
        add_settings(&sheet->row, candidates.groups[i].runs[0], settings);
        for (size_t k = 0; k < count; k++) {
            double median = group_measure(&candidates.groups[i], shown[k]->figure).p50;
            buf_printf(&sheet->row, "%s\t", unit_format(median, shown[k]->unit).text);
        }
        end_row(sheet);
    }
    return true;
}

const char *report_note_on_costs(const struct advice_case *one)
{
    struct basis basis = group_basis(&one->at_answer);
    return (basis.asked_for & basis.assumed)
               ? "* From assumed figures. Give your own in a file for --cluster."
               : NULL;
}

static study_set scenario_settings(const struct study *study)
{
    return study->varying & ~(study->roles[STUDY_TRACE] | study->roles[STUDY_SEED]);
}

/* Groups the runs that differ only in trace or seed. There are no groups if each trace has its own
 * cluster sizes, since those that coincide do so by chance. */
static struct groups split_by_scenario(const struct study *study)
{
    if (scenario_settings(study) == study->varying)
        return (struct groups){0};
    struct groups groups = group_split(&study->all, scenario_settings(study));
    bool sizes_vary = study->varying & study_find(study, span_of("nodes"));
    for (size_t i = 0; sizes_vary && i < groups.count; i++) {
        if (groups.groups[i].count == 1) {
            group_free(&groups);
            return (struct groups){0};
        }
    }
    return groups;
}

static void add_quartiles(struct buf *row, struct group_quartiles quartiles)
{
    buf_printf(row, "%s\t%s to %s\t", unit_format(quartiles.p50, UNIT_PLAIN).text,
               unit_format(quartiles.p25, UNIT_PLAIN).text,
               unit_format(quartiles.p75, UNIT_PLAIN).text);
}

bool report_table_over_traces(struct report_sheet *sheet, const struct study *study)
{
    AUTO(group_free) struct groups groups = split_by_scenario(study);
    if (!groups.count)
        return false;
    study_set settings = or_scheduler(study, scenario_settings(study));
    begin(sheet, study, settings, "rrrrrl");
    buf_add_text(&sheet->row, "traces\ttracemed\tquartiles\ttracetail\tquartiles");
    end_row(sheet);
    for (size_t i = 0; i < groups.count; i++) {
        const struct study_group *runs = &groups.groups[i];
        add_settings(&sheet->row, runs->runs[0], settings);
        buf_printf(&sheet->row, "%zu\t", runs->count);
        add_quartiles(&sheet->row, group_measure(runs, RESULT_FIGURE(slowdown.p50)));
        add_quartiles(&sheet->row, group_measure(runs, RESULT_FIGURE(slowdown.p99)));
        if (group_overloaded(runs))
            buf_printf(&sheet->row, "%zu overloaded", group_overloaded(runs));
        end_row(sheet);
    }
    return true;
}

bool report_table_of_picks(struct report_sheet *sheet, const struct advice *advice,
                           const struct advice_case *one)
{
    if (!advice->axis || !advice->choices)
        return false;
    study_set settings = advice->choices | advice->axis;
    begin(sheet, advice->study, settings, "rl");
    buf_printf(&sheet->row, "%s\tgoal", advice->goal_name);
    end_row(sheet);
    for (const struct advice_pick *pick = one->picks; pick < one->picks + one->pick_count; pick++) {
        add_settings(&sheet->row, pick->run, settings);
        buf_printf(&sheet->row, "%s\t%s", unit_format(pick->value, advice->goal.unit).text,
                   pick->met          ? "met"
                   : pick->overloaded ? "missed, overloaded"
                                      : "missed");
        end_row(sheet);
    }
    return true;
}

/* Cases that differ only in the load share a baseline, which is written once. */
static void write_baselines(struct buf *out, const struct advice *advice,
                            const struct advice_case *one, struct strmap *written)
{
    for (size_t i = 0; i < one->traces.count; i++) {
        const struct study_run *run = one->traces.groups[i].runs[0];
        if (isnan(run->result->figures.baseline.nodes))
            continue;
        AUTO_FREE char *name = advice_name_trace(advice, run);
        AUTO(buf_free) struct buf text = {0};
        buf_printf(&text, "\n%s%s", name, *name ? ": " : "");
        baseline_write(&text, &run->result->figures);
        if (!strmap_get(written, buf_span(&text)))
            buf_add(out, buf_span(&text));
        strmap_add(written, buf_span(&text), 0);
    }
}

void report_write_text(struct buf *out, const struct advice *advice, struct span warnings)
{
    struct report_sheet sheet = {0};
    report_table_of_runs(&sheet, advice);
    text_table_finish(&sheet.table, out);
    if (report_table_over_traces(&sheet, advice->study)) {
        buf_add_text(out, "\nSlowdown over traces and seeds:\n");
        text_table_finish(&sheet.table, out);
    }
    for (size_t i = 0; i < advice->groups.count; i++) {
        const struct advice_case *one = &advice->cases[i];
        if (report_table_of_costs(&sheet, advice, one)) {
            buf_printf(out, "\nFairness and costs%s%s:\n", *one->name ? ", for " : "", one->name);
            text_table_finish(&sheet.table, out);
            if (report_note_on_costs(one))
                buf_printf(out, "%s\n", report_note_on_costs(one));
        }
        if (report_table_of_picks(&sheet, advice, one)) {
            buf_printf(out, "\nThe best of each%s%s:\n", *one->name ? ", for " : "", one->name);
            text_table_finish(&sheet.table, out);
        }
    }
    AUTO(strmap_free) struct strmap written = {0};
    for (size_t i = 0; i < advice->groups.count; i++)
        write_baselines(out, advice, &advice->cases[i], &written);
    buf_add_byte(out, '\n');
    for (size_t i = 0; i < advice->groups.count; i++) {
        AUTO_FREE char *answer = answer_write(advice, &advice->cases[i]);
        buf_printf(out, "%s\n", answer);
    }
}

static json_t *settings_to_json(const struct study *study, const struct study_run *run,
                                study_set settings)
{
    json_t *object = json_object();
    for (study_set one; (one = study_next(&settings));) {
        json_t *value = study_value(run, one)->json;
        json_object_set(object, study_setting(study, one)->key, value ? value : json_null());
    }
    return object;
}

static json_t *run_to_json(const struct study *study, const struct study_run *run)
{
    json_t *row = json_pack("{so}", "settings", settings_to_json(study, run, study->varying));
    json_object_update_new(row, result_json_brief(run->result));
    return row;
}

static json_t *quartiles_to_json(struct group_quartiles quartiles)
{
    return json_pack("{so? so? so?}", "p25", json_real(quartiles.p25), "p50",
                     json_real(quartiles.p50), "p75", json_real(quartiles.p75));
}

static json_t *traces_to_json(const struct study *study)
{
    json_t *rows = json_array();
    AUTO(group_free) struct groups groups = split_by_scenario(study);
    for (size_t i = 0; i < groups.count; i++) {
        const struct study_group *runs = &groups.groups[i];
        json_array_append_new(
            rows, json_pack("{so sI sI so so}", "settings",
                            settings_to_json(study, runs->runs[0], scenario_settings(study)),
                            "traces", (json_int_t)runs->count, "overloaded",
                            (json_int_t)group_overloaded(runs), "tracemed",
                            quartiles_to_json(group_measure(runs, RESULT_FIGURE(slowdown.p50))),
                            "tracetail",
                            quartiles_to_json(group_measure(runs, RESULT_FIGURE(slowdown.p99)))));
    }
    return rows;
}

static json_t *case_to_json(const struct advice *advice, const struct advice_case *one)
{
    static const char *const resources[RESULT_RESOURCES] = {"cpus", "memory", "gpus",
                                                            "whole_nodes"};
    json_t *picks = json_array();
    for (const struct advice_pick *pick = one->picks; pick < one->picks + one->pick_count; pick++)
        json_array_append_new(picks, json_pack("{so so? sb}", "settings",
                                               settings_to_json(advice->study, pick->run,
                                                                advice->choices | advice->axis),
                                               "value", json_real(pick->value), "met", pick->met));
    AUTO_FREE char *answer = answer_write(advice, one);
    struct demand_binding binding = advice_binding(advice, one);
    json_t *binds = json_array();
    for (size_t i = 0; i < binding.count; i++)
        json_array_append_new(binds, json_string(resources[binding.each[i]]));
    json_t *log = advice_baseline(one) ? one->picks[0].run->result->document : NULL;
    return json_pack("{so ss so so sO* sO*}", "settings",
                     settings_to_json(advice->study, one->runs->runs[0], advice->case_settings),
                     "answer", answer, "best", picks, "binds", binds, "recorded",
                     json_object_get(log, "recorded"), "baseline",
                     json_object_get(log, "baseline"));
}

void report_write_json(struct buf *out, const struct advice *advice, struct span warnings)
{
    const struct study *study = advice->study;
    json_t *runs = json_array();
    for (size_t i = 0; i < study->all.count; i++)
        json_array_append_new(runs, run_to_json(study, &study->runs[i]));
    json_t *cases = json_array();
    for (size_t i = 0; i < advice->groups.count; i++)
        json_array_append_new(cases, case_to_json(advice, &advice->cases[i]));
    json_auto_t *document =
        json_pack("{ss so so so s{ss sf sb} so}", "format", "trace-report/1", "common",
                  settings_to_json(study, study->runs, study_common(study)), "runs", runs,
                  "over_traces", traces_to_json(study), "goal", "value", advice->goal.path, "limit",
                  advice->goal.limit, "met", advice->met, "advice", cases);
    json_document_write(out, document);
}
