#include "times.h"

#include "base/mem.h"
#include "cli/program.h"
#include "io/text_table.h"

/* The sizes that are shown, in steps of a factor of 4. */
enum { BLOCK_FIRST = 1 << 10, BLOCK_LAST = 16 << 20 };

static void predict_present(struct times *times, const struct plan *plan,
                            const struct tables *present, struct timing_job job)
{
    AUTO(paths_free) struct paths paths = paths_create(present->fabric, NULL, present);
    AUTO_FREE uint32_t *flows = traffic_flows(&plan->traffic, present->fabric);
    struct error cause;
    times->has_present = paths_check(&paths, flows, &cause);
    if (times->has_present)
        times->present = timing_of_pairwise(&paths, &plan->traffic, job);
    else
        program_warn("there is no time for the given tables: %s", cause.text);
}

struct times times_predict(const struct plan *plan, const struct fabric *fabric,
                           const struct tables *present)
{
    struct error cause;
    struct tables *base = forecast_base_tables(plan, fabric, &cause);
    if (!base) {
        program_warn("there are no times: %s", cause.text);
        return (struct times){0};
    }
    AUTO_FREE uint32_t *hosts = mem_array(uint32_t, fabric->rank_count);
    for (uint32_t rank = 0; rank < fabric->rank_count; rank++)
        hosts[rank] = rank;
    struct timing_job job = {hosts, fabric->rank_count};
    struct times times = {.are_known = true, .forecast = forecast_make(plan, base, job)};
    times.suits_mpi = forecast_suits_mpi(plan, base, &times.obstacle);
    if (present)
        predict_present(&times, plan, present, job);
    tables_destroy(base);
    return times;
}

/* Returns the time of pairwise exchange divided by the plan's. */
static double speedup(const struct times *times, uint64_t block)
{
    double plan_s = timing_seconds(times->forecast.plan, block);
    return plan_s > 0 ? timing_seconds(times->forecast.pairwise, block) / plan_s : 1;
}

static uint64_t mpi_threshold(const struct times *times)
{
    return times->suits_mpi ? forecast_threshold(times->forecast) : FORECAST_NEVER;
}

static void write_conclusion(struct buf *out, const struct times *times)
{
    uint64_t break_even = forecast_break_even(times->forecast), threshold = mpi_threshold(times);
    if (break_even == FORECAST_NEVER)
        buf_add_text(out, "\nThe plan never breaks even: pairwise exchange is as fast.\n");
    else
        buf_printf(out, "\nThe plan breaks even at blocks of %ju bytes.\n", (uintmax_t)break_even);
    if (!times->suits_mpi)
        buf_printf(out, "liba2a-mpi.so cannot follow it: %s.\n", times->obstacle.text);
    else if (threshold == FORECAST_NEVER)
        buf_add_text(out, "liba2a-mpi.so would leave every exchange to MPI.\n");
    else
        buf_printf(out, "liba2a-mpi.so would follow it from %ju bytes.\n", (uintmax_t)threshold);
}

void times_write(struct buf *out, const struct times *times)
{
    if (!times->are_known)
        return;
    buf_add_text(out, "\nPredicted milliseconds, by the plan and by pairwise exchange:\n");
    struct text_table table = {.layout = "rrrrr"};
    text_table_add(&table, "block\tplan\tpairwise\tspeed-up\t%s",
                   times->has_present ? "pairwise on the given tables" : "");
    for (uint32_t block = BLOCK_FIRST; block <= BLOCK_LAST; block *= 4) {
        bool is_large = block >= 1 << 20;
        AUTO_FREE char *present =
            times->has_present ? mem_printf("%.3f", 1e3 * timing_seconds(times->present, block))
                               : NULL;
        text_table_add(&table, "%u %s\t%.3f\t%.3f\t%.3f\t%s", block >> (is_large ? 20 : 10),
                       is_large ? "MiB" : "KiB", 1e3 * timing_seconds(times->forecast.plan, block),
                       1e3 * timing_seconds(times->forecast.pairwise, block), speedup(times, block),
                       present ?: "");
    }
    text_table_finish(&table, out);
    write_conclusion(out, times);
}

static json_t *size_to_json(uint64_t bytes)
{
    return bytes == FORECAST_NEVER ? json_null() : json_integer((json_int_t)bytes);
}

json_t *times_to_json(const struct times *times)
{
    if (!times->are_known)
        return json_object();
    json_t *rows = json_array();
    for (uint32_t block = BLOCK_FIRST; block <= BLOCK_LAST; block *= 4)
        json_array_append_new(
            rows, json_pack("{si sf sf sf so*}", "block_bytes", block, "plan_s",
                            timing_seconds(times->forecast.plan, block), "pairwise_s",
                            timing_seconds(times->forecast.pairwise, block), "speedup",
                            speedup(times, block), "given_tables_s",
                            times->has_present ? json_real(timing_seconds(times->present, block))
                                               : NULL));
    return json_pack("{so so so}", "times", rows, "break_even_bytes",
                     size_to_json(forecast_break_even(times->forecast)), "mpi_min_block_bytes",
                     size_to_json(mpi_threshold(times)));
}
