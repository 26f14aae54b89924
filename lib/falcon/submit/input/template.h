/* A command with replacement strings, such as {} and {1/.}, from which tasks are made. */
#pragma once

#include "falcon/core/task.h"
#include "falcon/submit/input/cells.h"

enum { TEMPLATE_COMMAND_MAX = 8 << 20 };

struct template_options {
    char *const *words; /* must outlive the template */
    size_t word_count;  /* with none, the values are the script */
    bool shell;
    bool is_bash; /* the shell is, and not /bin/sh */
    bool no_replace;

    /* The job was begun by version 0.1.0, and keeps its commands. So {%}, {-1}, {0} and {= =}
     * are plain text, and scripts are not checked for bash's syntax. */
    bool has_first_syntax;
};

/* What each task will have. */
struct template_values {
    size_t count;              /* of its values, unless `is_variable` */
    bool is_variable;          /* their number is not known, or differs between tasks */
    bool may_be_several;       /* some task may have more than one */
    bool repeats_words;        /* a word that holds {} is repeated for each value */
    const struct cells *names; /* as for replacement_parse() */
};

struct template;

/* Returns whether the words hold a replacement string, other than a name. */
bool template_wants_values(const struct template_options *options);

/* Returns the first replacement string that is one of `names`, or an empty text. */
struct span template_find_name(const struct template_options *options, const struct cells *names);

/* The values are appended if no replacement string asks for any. Returns NULL on failure. */
struct template *template_create(const struct template_options *options,
                                 struct template_values values, struct error *error);
void template_destroy(struct template *template);

struct template_demands {
    size_t position_max;       /* of any replacement string, from either end; or 0 */
    struct span position_text; /* that string */
    struct span name_text;     /* a string that has a name, or an empty text */
    bool takes_all;            /* a string such as {} stands for every value */
    bool takes_slot;
    bool is_script;
    uint64_t fixed_bytes; /* at least what a command without values counts for in execve(2) */
};

struct template_demands template_demands(const struct template *template);

/* Returns at least what one more value adds to `fixed_bytes`. */
uint64_t template_bytes_for(const struct template *template, struct span value);
