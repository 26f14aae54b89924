/* The values of options that have a syntax of their own. */
#pragma once

#include "base/options.h"

options_setter values_set_unit;   /* into a double, as bytes: MB, 1500, 4KiB or bit */
options_setter values_set_prefix; /* into a struct read_prefix: 24 or 32,48 */
options_setter values_set_range;  /* into a struct timeline_range: 7 or 0:49 */
options_setter values_set_power;  /* into a double, as watts: 12.5, 240mW or 1kW */
options_setter values_set_ratio;  /* into a double from 1: 40 or 40:1 */
