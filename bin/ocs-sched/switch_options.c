#include "switch_options.h"

#include "base/number.h"

static bool set_rate(void *target, const char *value, struct error *error)
{
    const double *rate = target;
    return options_set_positive(target, value, error) &&
           ((*rate >= 1 && *rate <= 1e15) ||
            error_input(error, "it must be from 1 to 1000T bits a second"));
}

bool switch_options_set_packet_rate(void *target, const char *value, struct error *error)
{
    return number_parse_real(value, target, error) &&
           (*(double *)target == 0 || set_rate(target, value, error));
}

bool switch_options_set_delay(void *target, const char *value, struct error *error)
{
    return number_parse_duration(value, target, error) &&
           (*(int64_t *)target <= 3600 * SECOND ||
            error_input(error, "it must be at most an hour"));
}

bool switch_options_set_day(void *target, const char *value, struct error *error)
{
    return switch_options_set_delay(target, value, error) &&
           (*(int64_t *)target > 0 || error_input(error, "it must be above 0"));
}

void switch_options_add(struct optics *optics, struct options_list *list)
{
    const struct options_entry entries[] = {
        {"rate", 0, "R", "of a circuit, in bits a second (default 10G)", set_rate, &optics->rate},
        {"night", 0, "T", "how long it takes to change a circuit (default 10us)",
         switch_options_set_delay, &optics->night},
        {"day", 0, "T", "how long a circuit stays (default: nine nights)", switch_options_set_day,
         &optics->day},
        {"packet-rate", 0, "R", "of each port on a packet switch alongside",
         switch_options_set_packet_rate, &optics->packet_rate},
        {0},
    };
    *optics = (struct optics){.rate = 10e9, .night = 10 * MICROSECOND};
    options_list_add(list, entries);
}
