/* Parsers for the option values of ocs-sched that have a syntax or a range of their own. */
#pragma once

#include "base/options.h"

options_setter values_set_rate;        /* a double, in bits a second */
options_setter values_set_packet_rate; /* the same, or 0 */
options_setter values_set_delay;       /* an int64_t, in nanoseconds, of up to an hour */
options_setter values_set_day;         /* the same, but not 0 */
options_setter values_set_switches;    /* a uint32_t, from 1 to OPTICS_SWITCHES_MAX */
options_setter values_set_reconfigure; /* an enum optics_reconfigure: all or changed */
options_setter values_set_unit;        /* a double, in bytes: MB, 1500, 4KiB or bit */
options_setter values_set_prefix;      /* a struct read_prefix: 24 or 32,48 */
options_setter values_set_range;       /* a struct timeline_range: 7 or 0:49 */
options_setter values_set_power;       /* a double, in watts: 12.5, 240mW or 1kW */
options_setter values_set_ratio;       /* a double of at least 1: 40 or 40:1 */
