#include "trace/gen/distribution.h"

#include <math.h>
#include <string.h>

#include "base/decimal.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/scan.h"
#include "trace/gen/duration_file.h"
#include "trace/gen/exponential.h"

/* The longest duration that an option can give, in nanoseconds. */
static const double longest = 1e18;

struct choice {
    int64_t duration;
    double cumulative_weight;
};

struct distribution {
    enum { DISCRETE, EXPONENTIAL, PARETO, LOGNORMAL } family;
    double scale; /* in nanoseconds */
    double shape;
    struct choice *choices;
    size_t count;
};

static double total_weight(const struct distribution *distribution)
{
    return distribution->count ? distribution->choices[distribution->count - 1].cumulative_weight
                               : 0;
}

static bool parse_duration(struct span text, int64_t *ns, struct error *error)
{
    text = scan_trim(text);
    if (decimal_parse(text, 9, ns) && *ns >= 0 && (double)*ns <= longest)
        return true;
    AUTO_FREE char *copy = mem_strndup(text.data, text.size);
    return number_parse_duration(copy, ns, error);
}

static bool parse_real(struct span text, double *value, struct error *error)
{
    text = scan_trim(text);
    AUTO_FREE char *copy = mem_strndup(text.data, text.size);
    return number_parse_real(copy, value, error);
}

static bool add_choice(void *context, struct span duration, struct span weight_text,
                       struct error *error)
{
    struct distribution *distribution = context;
    int64_t ns = 0;
    double weight = 1;
    if (!parse_duration(duration, &ns, error) ||
        (weight_text.size && !parse_real(weight_text, &weight, error)))
        return false;
    struct choice choice = {ns, total_weight(distribution) + weight};
    if (weight > 0)
        *mem_append(distribution->choices, distribution->count) = choice;
    return true;
}

static bool parse_list(struct distribution *distribution, struct span list, struct error *error)
{
    for (struct span item, duration; span_split(&list, ',', &item);) {
        duration = item;
        span_split(&item, '=', &duration);
        if (!add_choice(distribution, duration, item, error))
            return false;
    }
    return true;
}

static bool parse_modes(struct distribution *distribution, struct span list, size_t count,
                        struct error *error)
{
    return parse_list(distribution, list, error) &&
           (distribution->count == count ||
            error_input(error, "expected %zu %s, and got %zu", count,
                        count == 1 ? "duration" : "durations with commas between",
                        distribution->count));
}

/* Reads MEAN[,SHAPE]. The shape stays as it is if none is given. */
static bool parse_parameters(struct distribution *distribution, struct span text,
                             struct error *error)
{
    struct span mean = text;
    int64_t ns = 0;
    bool has_shape =
        distribution->family != EXPONENTIAL && span_split(&text, ',', &mean) && text.size;
    if (!parse_duration(mean, &ns, error) ||
        (has_shape && !parse_real(text, &distribution->shape, error)))
        return false;
    distribution->scale = (double)ns;
    if (distribution->family == PARETO && distribution->shape <= 1)
        return error_input(error, "a Pareto distribution has a mean only if its shape is above 1");
    if (distribution->family == PARETO)
        distribution->scale *= 1 - 1 / distribution->shape;
    if (distribution->family == LOGNORMAL && distribution->shape > 10)
        return error_input(error, "sigma must be at most 10");
    if (distribution->family == LOGNORMAL)
        distribution->scale *= exp(-distribution->shape * distribution->shape / 2);
    return ns > 0 || error_input(error, "the mean must be above 0");
}

static bool parse(struct distribution *distribution, const char *text, struct error *error)
{
    struct span rest = span_of(text);
    struct span name = rest;
    span_split(&rest, ':', &name);
    if (strspn(text, "0123456789."))
        return parse_list(distribution, span_of(text), error);
    if (span_is(name, "fixed"))
        return parse_modes(distribution, rest, 1, error);
    if (span_is(name, "bimodal"))
        return parse_modes(distribution, rest.size ? rest : span_of("100us,500us"), 2, error);
    if (span_is(name, "trimodal"))
        return parse_modes(distribution, rest.size ? rest : span_of("100us,250us,500us"), 3, error);
    if (span_is(name, "file") && rest.size)
        return duration_file_read(rest.data, add_choice, distribution, error);
    if (span_is(name, "exp"))
        *distribution = (struct distribution){.family = EXPONENTIAL};
    else if (span_is(name, "pareto"))
        *distribution = (struct distribution){.family = PARETO, .shape = 1.5};
    else if (span_is(name, "lognormal"))
        *distribution = (struct distribution){.family = LOGNORMAL, .shape = 1};
    else
        return error_input(error,
                           "'%s' is not a distribution; use a duration, a list such as "
                           "1ms=9,20ms=1, bimodal, trimodal, exp:MEAN, pareto:MEAN[,SHAPE], "
                           "lognormal:MEAN[,SIGMA] or file:PATH",
                           text);
    return parse_parameters(distribution, rest, error);
}

struct distribution *distribution_parse(const char *text, struct error *error)
{
    struct distribution *distribution = mem_new(struct distribution);
    if (parse(distribution, text, error) &&
        (distribution->family != DISCRETE || distribution->count ||
         error_input(error, "'%s' has no duration with a weight above 0", text)))
        return distribution;
    distribution_destroy(distribution);
    return NULL;
}

void distribution_destroy(struct distribution *distribution)
{
    if (distribution)
        free(distribution->choices);
    free(distribution);
}

static int64_t choose(const struct distribution *distribution, double unit)
{
    double weight = unit * total_weight(distribution);
    size_t first = 0;
    for (size_t count = distribution->count; count > 1; count -= count / 2)
        first +=
            count / 2 * (distribution->choices[first + count / 2 - 1].cumulative_weight <= weight);
    return distribution->choices[first].duration;
}

int64_t distribution_draw(const struct distribution *distribution, struct random *random)
{
    if (distribution->family == DISCRETE)
        return choose(distribution, random_unit(random));
    double draw = exponential_draw(random);
    if (distribution->family == PARETO)
        draw = exp(draw / distribution->shape);
    else if (distribution->family == LOGNORMAL) /* by Box and Muller's transform */
        draw = exp(distribution->shape * sqrt(2 * draw) * cos(2 * M_PI * random_unit(random)));
    double ns = distribution->scale * draw + 0.5;
    return ns < 1 ? 1 : (int64_t)(ns < longest ? ns : longest);
}

bool distribution_can_be_zero(const struct distribution *distribution)
{
    for (size_t i = 0; i < distribution->count; i++)
        if (!distribution->choices[i].duration)
            return true;
    return false;
}

const char *distribution_path(const char *text)
{
    return span_starts_with(span_of(text), "file:") ? text + strlen("file:") : NULL;
}
