/* The subcommands. Each gets its own name as argv[0], and exits if the usage is bad. */
#pragma once

#include "base/error.h"

typedef bool command_function(int argc, char **argv, struct error *error);

command_function command_convert;
command_function command_gen;
command_function command_stats;
command_function command_usage;
command_function command_sim;
command_function command_sweep;
command_function command_report;
command_function command_live;
command_function command_place;
