/* Declares the options of a simulation. An option is a member of a struct, and a group lists the
 * options of one struct. A scheduler names the groups that it uses, so that the program can parse,
 * check and record their options. trace-schedulers(7) has an example. */
#pragma once

#include "base/options.h"
#include "sim/result.h"

struct scenario;

/* The value of an option that names something to read, such as a file. The program reads it before
 * the run. Both members are NULL if the option is not given. */
struct sim_input {
    const char *text; /* first, so that options_set_text() can set it */
    const void *content;
};

struct sim_input_type {
    void *(*read)(const char *text, struct error *error);
    void (*destroy)(void *content);
};

/* Defines the sim_input_type `name`, from a module's own two functions. */
#define SIM_INPUT_TYPE(name, read, destroy)                                                        \
    static void *name##_read(const char *text, struct error *error)                                \
    {                                                                                              \
        return read(text, error);                                                                  \
    }                                                                                              \
    static void name##_destroy(void *content)                                                      \
    {                                                                                              \
        destroy(content);                                                                          \
    }                                                                                              \
    static const struct sim_input_type name = {name##_read, name##_destroy}

enum sim_option_type { SIM_FLAG, SIM_U16, SIM_U32, SIM_REAL, SIM_TIME, SIM_INPUT, SIM_MOMENT };

/* A time after the first submission, or a share of the time until the last. 0 means never. */
struct sim_moment {
    int64_t at;
    double share;
};

enum sim_option_trait {
    SIM_IN_PLACE = 1, /* `place` takes it, as it needs no time to pass */
    SIM_IN_LIVE = 2,  /* `live` takes it */
    SIM_ASSUMED = 4,  /* it states an assumption, so a report answers for each value */
    SIM_KILLS = 8,    /* it lets the scheduler kill tasks */
};

/* Only the first three members are required. */
struct sim_option {
    const char *name;
    const char *argument; /* its name in --help, or NULL for a flag */
    const char *help;
    const char *preset;         /* the default, as a user would write it; without one it is 0 */
    options_setter *set;        /* if NULL, a number must be positive, and a time may be 0 */
    const char *const *choices; /* for an enum: its names, and then NULL */
    const struct sim_input_type *input; /* for a struct sim_input */
    const char *unit;    /* the suffix of its key in a result, as in "_w"; a time gets "_s" */
    const char *ability; /* for the refusal "falcon cannot steal work", if it adds a feature */
    enum sim_option_trait traits;

    size_t offset;
    enum sim_option_type type;
};

/* Declares `member` of `struct tag` as an option. An int64_t is a time in nanoseconds. The other
 * arguments are the members of a struct sim_option. */
#define SIM_OPTION(tag, member, ...)                                                               \
    {                                                                                              \
        __VA_ARGS__, .offset = offsetof(struct tag, member),                                       \
                     .type = SIM_TYPE_OF(((struct tag *)0)->member)                                \
    }
#define SIM_TYPE_OF(value)                                                                         \
    _Generic(value, bool                                                                           \
             : SIM_FLAG, uint16_t                                                                  \
             : SIM_U16, uint32_t                                                                   \
             : SIM_U32, double                                                                     \
             : SIM_REAL, int64_t                                                                   \
             : SIM_TIME, struct sim_input                                                          \
             : SIM_INPUT, struct sim_moment                                                        \
             : SIM_MOMENT)

/* Checks a scenario's options against each other. `has_gangs` tells whether some task needs several
 * slots. It fails with STATUS_NO for a combination that a sweep should only leave out. */
typedef bool sim_option_checker(const struct scenario *scenario, bool has_gangs,
                                struct error *error);

struct sim_option_group {
    size_t size;                 /* of its struct */
    sim_option_checker *check;   /* or NULL */
    struct sim_option options[]; /* up to one with no name */
};

/* Defines the group of `struct tag`, under the same name. */
#define SIM_OPTION_GROUP(tag, check, ...)                                                          \
    const struct sim_option_group tag = {sizeof(struct tag), check, {__VA_ARGS__, {0}}}

/* Has room for the value of any option. */
union sim_option_value {
    struct sim_input input;
    struct sim_moment moment;
};

/* The first stores a time above 0 in an int64_t, and the second a double of at least 1. */
options_setter sim_option_set_period;
options_setter sim_option_set_rate;

/* Parses `text`, which is NULL for a flag, into `value`. */
bool sim_option_set(const struct sim_option *option, void *value, const char *text,
                    struct error *error);

/* Stores the default in `value`, which must be zeroed. */
void sim_option_preset(const struct sim_option *option, void *value);
bool sim_option_is_preset(const struct sim_option *option, const void *value);

/* Adds the option to the `settings` of a result. */
void sim_option_record(const struct sim_option *option, const void *value,
                       struct result_values *settings);
