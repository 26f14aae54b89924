/* The options that describe the switch. */
#pragma once

#include "base/options.h"
#include "ocs/optics.h"

/* Gives `optics` its defaults, and adds --rate, --night, --day and --packet-rate to `list`. */
void hardware_add_options(struct optics *optics, struct options_list *list);

options_setter hardware_set_delay; /* into an int64_t, up to an hour */
options_setter hardware_set_ratio; /* into a double from 1, as in 40 or 40:1 */
