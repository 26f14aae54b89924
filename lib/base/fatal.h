/* Ends the process, for the few failures that cannot be returned to a caller. */
#pragma once

/* Prints "program: text" on stderr, and exits with the status for a failure of the surroundings. */
_Noreturn void fatal_exit(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Ends the process as the default action of the signal would. It is safe in a signal handler. */
_Noreturn void fatal_die_by(int signal_number);
