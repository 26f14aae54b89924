#include "base/options.h"

#include <getopt.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/buf.h"
#include "base/mem.h"
#include "base/number.h"
#include "base/program.h"
#include "base/words.h"

/* What getopt_long() returns for a long option is this plus its index. */
enum { FIRST_LONG_CODE = 256 };

/* The caller's options and the standard ones, also in the forms that getopt_long() wants. */
struct parser {
    struct options_entry *entries;
    struct option *longs;
    struct buf letters;
    size_t count;
    const char *intro;
};

bool options_set_flag(void *target, const char *value, struct error *error)
{
    *(bool *)target = true;
    return true;
}

bool options_set_text(void *target, const char *value, struct error *error)
{
    if (!*value)
        return error_input(error, "the value is empty");
    *(const char **)target = value;
    return true;
}

bool options_add_word(void *target, const char *value, struct error *error)
{
    words_add(target, span_of(value));
    return true;
}

bool options_set_count(void *target, const char *value, struct error *error)
{
    uint64_t count = 0;
    if (!number_parse(value, 1, UINT16_MAX, &count, error))
        return false;
    *(uint16_t *)target = (uint16_t)count;
    return true;
}

bool options_set_amount(void *target, const char *value, struct error *error)
{
    uint64_t amount = 0;
    bool valid = number_parse(value, 0, UINT16_MAX, &amount, error);
    *(uint16_t *)target = (uint16_t)amount;
    return valid;
}

static bool parse_whole(const char *text, double max, uint64_t *value, struct error *error)
{
    double real = 0;
    if (!number_parse_real(text, &real, error) || real < 1 || real > max ||
        fabs(real - round(real)) > real * 1e-15)
        return error_input(error, "'%s' is not a whole number from 1 to %.0f", text, max);
    *value = (uint64_t)round(real);
    return true;
}

bool options_set_number(void *target, const char *value, struct error *error)
{
    uint64_t number = 0;
    bool valid = parse_whole(value, 1e9, &number, error);
    *(uint32_t *)target = (uint32_t)number;
    return valid;
}

bool options_set_total(void *target, const char *value, struct error *error)
{
    return parse_whole(value, 1e12, target, error);
}

bool options_set_positive(void *target, const char *value, struct error *error)
{
    return number_parse_real(value, target, error) &&
           (*(double *)target > 0 || error_input(error, "it must be above 0"));
}

bool options_set_share(void *target, const char *value, struct error *error)
{
    return options_set_positive(target, value, error) &&
           (*(double *)target <= 1 ||
            error_input(error, "'%s' is over 1; write a share as in 0.8 or 80%%", value));
}

bool options_set_size(void *target, const char *value, struct error *error)
{
    return number_parse_size(value, target, error);
}

bool options_set_seed(void *target, const char *value, struct error *error)
{
    return number_parse(value, 0, UINT64_MAX, target, error);
}

bool options_set_duration(void *target, const char *value, struct error *error)
{
    return number_parse_duration(value, target, error);
}

bool options_set_timeout(void *target, const char *value, struct error *error)
{
    return number_parse_duration(value, target, error) &&
           (*(int64_t *)target > 0 ||
            error_input(error, "it must be above 0; leave it out to have no limit"));
}

bool options_choose(const char *const *names, const char *value, unsigned *choice,
                    struct error *error)
{
    for (*choice = 0; names[*choice]; ++*choice)
        if (strcmp(names[*choice], value) == 0)
            return true;
    struct buf all = {0};
    for (size_t i = 0; names[i]; i++)
        buf_printf(&all, "%s%s", !i ? "" : names[i + 1] ? ", " : " or ", names[i]);
    error_input(error, "'%s' is not %s", value, buf_text(&all));
    buf_free(&all);
    return false;
}

void options_list_add(struct options_list *list, const struct options_entry *entries)
{
    for (; entries->name; entries++)
        *mem_append(list->entries, list->count) = *entries;
    list->entries = mem_grow(list->entries, list->count, sizeof *list->entries);
    list->entries[list->count] = (struct options_entry){0};
}

struct options_entry *options_list_find(const struct options_list *list, const char *name)
{
    struct options_entry *entry = list->entries;
    while (strcmp(entry->name, name) != 0)
        entry++;
    return entry;
}

void options_fail(const char *format, ...)
{
    char text[sizeof(struct error)];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    program_warn("%s; see '%s --help'", text, program_name());
    exit(STATUS_BAD_INPUT);
}

static bool show_help(void *target, const char *value, struct error *error)
{
    const struct parser *parser = target;
    printf("%s\nOptions:\n", parser->intro);
    for (size_t i = 0; i < parser->count; i++) {
        const struct options_entry *entry = &parser->entries[i];
        char form[64];
        snprintf(form, sizeof form, "--%s %s", entry->name, entry->argument ? entry->argument : "");
        if (entry->letter)
            printf("  -%c, %-23s %s\n", entry->letter, form, entry->help);
        else
            printf("      %-23s %s\n", form, entry->help);
    }
    exit(program_finish(STATUS_DONE));
}

static bool show_version(void *target, const char *value, struct error *error)
{
    printf("%s %s\n", program_name(), PROGRAM_VERSION);
    exit(program_finish(STATUS_DONE));
}

static void parser_add(struct parser *parser, struct options_entry entry)
{
    size_t index = parser->count;
    *mem_append(parser->entries, parser->count) = entry;
    parser->longs = mem_resize(parser->longs, index + 2, sizeof *parser->longs);
    parser->longs[index] =
        (struct option){entry.name, entry.argument ? required_argument : no_argument, NULL,
                        FIRST_LONG_CODE + (int)index};
    parser->longs[index + 1] = (struct option){0};
    if (entry.letter)
        buf_printf(&parser->letters, "%c%s", entry.letter, entry.argument ? ":" : "");
}

static const struct options_entry *find_entry(const struct parser *parser, int code)
{
    if (code >= FIRST_LONG_CODE)
        return &parser->entries[code - FIRST_LONG_CODE];
    for (size_t i = 0; code && i < parser->count; i++)
        if (parser->entries[i].letter == code)
            return &parser->entries[i];
    return NULL;
}

static void apply(const struct parser *parser, int code, char **argv)
{
    const char *word = argv[optind - (optarg == argv[optind - 1] ? 2 : 1)];
    if (code == ':')
        options_fail("%s needs a value", word);
    if (code == '?' && optopt >= FIRST_LONG_CODE)
        options_fail("--%s takes no value", parser->longs[optopt - FIRST_LONG_CODE].name);
    if (code == '?' && optopt)
        options_fail("unknown option -%c", optopt);

    const struct options_entry *entry = find_entry(parser, code);
    if (!entry || (code >= FIRST_LONG_CODE && !span_starts_with(span_of(word + 2), entry->name)))
        options_fail("unknown option %s", word);
    struct error error;
    if (!entry->set(entry->target, optarg, &error))
        options_fail("--%s: %s", entry->name, error.text);
}

char **options_parse(const struct options *options, int argc, char **argv)
{
    struct parser parser = {.intro = options->intro};
    buf_add_text(&parser.letters, options->stop_at_operand ? "+:" : ":");
    for (const struct options_entry *entry = options->entries; entry->name; entry++)
        parser_add(&parser, *entry);
    parser_add(&parser,
               (struct options_entry){"help", 'h', NULL, "print this help", show_help, &parser});
    parser_add(&parser,
               (struct options_entry){"version", 0, NULL, "print the version", show_version, NULL});

    optind = 0;
    int code = 0;
    while ((code = getopt_long(argc, argv, buf_text(&parser.letters), parser.longs, NULL)) != -1)
        apply(&parser, code, argv);

    free(parser.entries);
    free(parser.longs);
    buf_free(&parser.letters);
    return argv + optind;
}

static const struct options_command *command_at(const void *table, size_t index, size_t size)
{
    return (const void *)((const char *)table + index * size);
}

size_t options_pick_command(const char *intro, const void *table, size_t count, size_t size,
                            int *argc, char ***argv)
{
    static const struct options_entry none[] = {{0}};
    struct buf help = {0};
    buf_printf(&help, "%s\nUsage: %s COMMAND [OPTION]...\n\nCommands, each with its own --help:\n",
               intro, program_name());
    for (size_t i = 0; i < count; i++)
        buf_printf(&help, "  %-7s  %s\n", command_at(table, i, size)->name,
                   command_at(table, i, size)->help);
    char **rest = options_parse(&(struct options){buf_text(&help), none, true}, *argc, *argv);
    buf_free(&help);
    if (!rest[0])
        options_fail("no command given");
    *argc -= (int)(rest - *argv);
    *argv = rest;
    for (size_t i = 0; i < count; i++)
        if (strcmp(rest[0], command_at(table, i, size)->name) == 0)
            return i;
    options_fail("unknown command '%s'", rest[0]);
}
