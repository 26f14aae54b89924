/* Errors: the library fills one in, and a program prints it and exits with its status. */
#pragma once

#include <errno.h>
#include <stdbool.h>

enum status {
    STATUS_DONE = 0,
    STATUS_NO = 1,           /* the answer is no: a task failed, no plan exists */
    STATUS_BAD_INPUT = 2,    /* bad usage or bad input */
    STATUS_SURROUNDINGS = 3, /* the switch is unreachable, the disk is full */
};

struct error {
    enum status status;
    char text[1024];
};

/* A callback through which the library reports a warning. */
typedef void error_warner(void *context, const char *text);

/* Fills `error`. A nonzero `errnum` adds its description after a colon. */
void error_format(struct error *error, enum status status, int errnum, const char *format, ...)
    __attribute__((format(printf, 4, 5)));

/* Puts "context: " before the text. */
void error_add_context(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* These all yield false, for `return error_input(...)`. */
#define ERROR_FALSE(call)                                                                          \
    ({                                                                                             \
        call;                                                                                      \
        false;                                                                                     \
    })
#define error_no(e, ...) ERROR_FALSE(error_format(e, STATUS_NO, 0, __VA_ARGS__))
#define error_input(e, ...) ERROR_FALSE(error_format(e, STATUS_BAD_INPUT, 0, __VA_ARGS__))
#define error_input_errno(e, ...) ERROR_FALSE(error_format(e, STATUS_BAD_INPUT, errno, __VA_ARGS__))
#define error_system(e, ...) ERROR_FALSE(error_format(e, STATUS_SURROUNDINGS, 0, __VA_ARGS__))
#define error_errno(e, ...) ERROR_FALSE(error_format(e, STATUS_SURROUNDINGS, errno, __VA_ARGS__))
#define error_context(e, ...) ERROR_FALSE(error_add_context(e, __VA_ARGS__))
