/* What every program does alike: starting up, printing diagnostics, and choosing its exit status.
 */
#pragma once

#include <stdint.h>

#include "base/error.h"

#define PROGRAM_VERSION "0.2.0"

/* Call this first. It opens /dev/null on closed standard descriptors, so that no socket takes their
 * place. */
void program_start(const char *name);
const char *program_name(void);

/* Prints "program: text" on stderr, as one line of UTF-8: it may quote any bytes of the input. */
void program_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Like program_warn(), as a callback for the library. */
error_warner program_warner;

/* Prints the error, and returns its status for main() to return. */
enum status program_report(const struct error *error);

/* Returns `status`, unless stdout could not be written. */
enum status program_finish(enum status status);

/* Returns the exit status of a command, and prints its error unless it is `done`. */
enum status program_conclude(bool done, const struct error *error);
