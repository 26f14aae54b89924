#include "trace/gen/distribution.h"

#include <math.h>
#include <string.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/scan.h"
#include "trace/exponential.h"
#include "trace/listing.h"

/* As long as a duration that can be typed. */
static const double longest = 1e18;

struct choice {
    int64_t duration;
    double weight_so_far;
};

struct distribution {
    enum { LISTED, EXPONENTIAL, PARETO, LOGNORMAL } curve;
    double scale; /* in nanoseconds */
    double shape;
    struct choice *choices;
    size_t count;
};

static double total_weight(const struct distribution *spread)
{
    return spread->count ? spread->choices[spread->count - 1].weight_so_far : 0;
}

static bool parse_duration(struct span text, int64_t *ns, struct error *error)
{
    text = scan_trim(text);
    if (decimal_parse(text, 9, ns) && *ns >= 0 && (double)*ns <= longest)
        return true;
    char *copy = mem_strndup(text.data, text.size);
    bool valid = number_parse_duration(copy, ns, error);
    free(copy);
    return valid;
}

static bool parse_real(struct span text, double *value, struct error *error)
{
    text = scan_trim(text);
    char *copy = mem_strndup(text.data, text.size);
    bool valid = number_parse_real(copy, value, error);
    free(copy);
    return valid;
}

static bool add_choice(void *context, struct span duration, struct span weight_text,
                       struct error *error)
{
    struct distribution *spread = context;
    struct choice choice = {.weight_so_far = total_weight(spread)};
    double weight = 1;
    if (!parse_duration(duration, &choice.duration, error) ||
        (weight_text.size && !parse_real(weight_text, &weight, error)))
        return false;
    choice.weight_so_far += weight;
    if (weight > 0)
        *mem_append(spread->choices, spread->count) = choice;
    return true;
}

static bool parse_list(struct distribution *spread, struct span list, struct error *error)
{
    for (struct span item, duration; span_split(&list, ',', &item);) {
        duration = item;
        span_split(&item, '=', &duration);
        if (!add_choice(spread, duration, item, error))
            return false;
    }
    return true;
}

static bool parse_modes(struct distribution *spread, struct span list, size_t count,
                        struct error *error)
{
    return parse_list(spread, list, error) &&
           (spread->count == count ||
            error_input(error, "expected %zu %s, and got %zu", count,
                        count == 1 ? "duration" : "durations with commas between", spread->count));
}

/* Reads MEAN[,SHAPE]. The shape stays as it is if none is given. */
static bool parse_curve(struct distribution *spread, struct span text, struct error *error)
{
    struct span mean = text;
    int64_t ns = 0;
    if (spread->curve != EXPONENTIAL)
        span_split(&text, ',', &mean);
    if (!parse_duration(mean, &ns, error) ||
        (spread->curve != EXPONENTIAL && text.size && !parse_real(text, &spread->shape, error)))
        return false;
    spread->scale = (double)ns;
    if (spread->curve == PARETO && spread->shape <= 1)
        return error_input(error, "a Pareto distribution has a mean only if its shape is above 1");
    if (spread->curve == PARETO)
        spread->scale *= 1 - 1 / spread->shape;
    if (spread->curve == LOGNORMAL && spread->shape > 10)
        return error_input(error, "sigma must be at most 10");
    if (spread->curve == LOGNORMAL)
        spread->scale *= exp(-spread->shape * spread->shape / 2);
    return ns > 0 || error_input(error, "the mean must be above 0");
}

static bool parse(struct distribution *spread, const char *text, struct error *error)
{
    struct span rest = span_of(text);
    struct span name = rest;
    span_split(&rest, ':', &name);
    if (strspn(text, "0123456789."))
        return parse_list(spread, span_of(text), error);
    if (span_is(name, "fixed"))
        return parse_modes(spread, rest, 1, error);
    if (span_is(name, "bimodal"))
        return parse_modes(spread, rest.size ? rest : span_of("100us,500us"), 2, error);
    if (span_is(name, "trimodal"))
        return parse_modes(spread, rest.size ? rest : span_of("100us,250us,500us"), 3, error);
    if (span_is(name, "file") && rest.size)
        return listing_read(rest.data, add_choice, spread, error);
    if (span_is(name, "exp"))
        *spread = (struct distribution){.curve = EXPONENTIAL};
    else if (span_is(name, "pareto"))
        *spread = (struct distribution){.curve = PARETO, .shape = 1.5};
    else if (span_is(name, "lognormal"))
        *spread = (struct distribution){.curve = LOGNORMAL, .shape = 1};
    else
        return error_input(error,
                           "'%s' is not a distribution; use a duration, a list such as "
                           "1ms=9,20ms=1, bimodal, trimodal, exp:MEAN, pareto:MEAN[,SHAPE], "
                           "lognormal:MEAN[,SIGMA] or file:PATH",
                           text);
    return parse_curve(spread, rest, error);
}

struct distribution *distribution_parse(const char *text, struct error *error)
{
    struct distribution *spread = mem_new(struct distribution);
    if (parse(spread, text, error) &&
        (spread->curve != LISTED || spread->count ||
         error_input(error, "'%s' has no duration with a weight above 0", text)))
        return spread;
    distribution_destroy(spread);
    return NULL;
}

void distribution_destroy(struct distribution *spread)
{
    if (spread)
        free(spread->choices);
    free(spread);
}

static int64_t choose(const struct distribution *spread, double unit)
{
    double weight = unit * total_weight(spread);
    size_t first = 0;
    for (size_t count = spread->count; count > 1; count -= count / 2)
        first += count / 2 * (spread->choices[first + count / 2 - 1].weight_so_far <= weight);
    return spread->choices[first].duration;
}

int64_t distribution_draw(const struct distribution *spread, struct random *random)
{
    if (spread->curve == LISTED)
        return choose(spread, random_unit(random));
    double draw = exponential_draw(random);
    if (spread->curve == PARETO)
        draw = exp(draw / spread->shape);
    else if (spread->curve == LOGNORMAL) /* by Box and Muller's transform */
        draw = exp(spread->shape * sqrt(2 * draw) * cos(2 * M_PI * random_unit(random)));
    double ns = spread->scale * draw + 0.5;
    return ns < 1 ? 1 : (int64_t)(ns < longest ? ns : longest);
}

bool distribution_can_be_zero(const struct distribution *spread)
{
    for (size_t i = 0; i < spread->count; i++)
        if (!spread->choices[i].duration)
            return true;
    return false;
}

const char *distribution_path(const char *text)
{
    return span_starts_with(span_of(text), "file:") ? text + strlen("file:") : NULL;
}
