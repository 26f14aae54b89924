/* The command-line options that describe the switch: its rates, night and day. */
#pragma once

#include "base/options.h"
#include "ocs/optics.h"

/* Gives `optics` its defaults, and adds --rate, --night, --day and --packet-rate to `list`. */
void switch_options_add(struct optics *optics, struct options_list *list);

options_setter switch_options_set_delay;       /* sets an int64_t, up to an hour */
options_setter switch_options_set_day;         /* the same, but refuses 0 */
options_setter switch_options_set_packet_rate; /* sets a double, which may be 0 */
