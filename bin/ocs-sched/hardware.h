/* The options that describe the switch. */
#pragma once

#include "base/options.h"
#include "ocs/optics.h"

/* Gives `optics` its defaults, and adds --rate, --night, --day and --packet-rate to `list`. */
void hardware_add_options(struct optics *optics, struct options_list *list);
