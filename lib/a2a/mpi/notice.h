/* The library's messages. A process prints each text once, however often it applies. */
#pragma once

void notice_print(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Says why the MPI library's own method is used. */
#define notice_fall_back(...) notice_print("using MPI's own method: " __VA_ARGS__)
