#include "cli/command_line.h"

#include <getopt.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/buf.h"
#include "base/mem.h"
#include "cli/program.h"

/* What getopt_long() returns for a long option is this plus its index. */
enum { FIRST_LONG_CODE = 256 };

/* The caller's options and the standard ones. */
struct parser {
    struct options_list list;
    const char *intro;
    command_line_adviser *advise; /* or NULL */
};

void command_line_fail(const char *format, ...)
{
    char text[sizeof(struct error)];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    program_warn("%s; see '%s --help'", text, program_name());
    exit(STATUS_BAD_INPUT);
}

static int argument_rule(const struct options_entry *entry)
{
    if (!entry->argument)
        return no_argument;
    return span_starts_with(span_of(entry->argument), "[=") ? optional_argument : required_argument;
}

static bool show_help(void *target, const char *value, struct error *error)
{
    const struct parser *parser = target;
    printf("%s\nOptions:\n", parser->intro);
    for (size_t i = 0; i < parser->list.count; i++) {
        const struct options_entry *entry = &parser->list.entries[i];
        char form[64];
        snprintf(form, sizeof form, "--%s%s%s", entry->name,
                 argument_rule(entry) == optional_argument ? "" : " ",
                 entry->argument ? entry->argument : "");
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

static const struct options_entry *find_entry(const struct parser *parser, int code)
{
    if (code >= FIRST_LONG_CODE)
        return &parser->list.entries[code - FIRST_LONG_CODE];
    for (size_t i = 0; code && i < parser->list.count; i++)
        if (parser->list.entries[i].letter == code)
            return &parser->list.entries[i];
    return NULL;
}

static _Noreturn void refuse(const struct parser *parser, const char *word)
{
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    const char *advice = parser->advise ? parser->advise(name) : NULL;
    command_line_fail("unknown option %s%s%s", word, advice ? ": " : "", advice ? advice : "");
}

static void apply(const struct parser *parser, int code, char **argv)
{
    const char *word = argv[optind - (optarg == argv[optind - 1] ? 2 : 1)];
    int meant = code == ':' || code == '?' ? optopt : code;
    bool is_long = meant >= FIRST_LONG_CODE;
    const struct options_entry *entry = find_entry(parser, meant);
    if (code == '?' && optopt && !is_long)
        refuse(parser, (char[]){'-', (char)optopt, '\0'});
    /* getopt_long() takes any abbreviation for the option. */
    if (!entry || (is_long && !span_starts_with(span_of(word + 2), entry->name)))
        refuse(parser, word);
    if (code == ':')
        command_line_fail("%s needs a value", word);
    if (code == '?')
        command_line_fail("--%s takes no value", entry->name);
    struct error error;
    if (!entry->set(entry->target, optarg, &error))
        command_line_fail("--%s: %s", entry->name, error.text);
}

char **command_line_parse(const struct command_line *options, int argc, char **argv)
{
    return command_line_parse_advised(options, NULL, argc, argv);
}

char **command_line_parse_advised(const struct command_line *options, command_line_adviser *advise,
                                  int argc, char **argv)
{
    struct parser parser = {.intro = options->intro, .advise = advise};
    const struct options_entry standard[] = {
        {"help", 'h', NULL, "print this help", show_help, &parser},
        {"version", 0, NULL, "print the version", show_version, NULL},
        {0},
    };
    if (options->entries)
        options_list_add(&parser.list, options->entries);
    options_list_add(&parser.list, standard);

    AUTO_FREE struct option *longs = mem_array(struct option, parser.list.count + 1);
    AUTO(buf_free) struct buf letters = {0};
    buf_add_text(&letters, options->stop_at_operand ? "+:" : ":");
    for (size_t i = 0; i < parser.list.count; i++) {
        const struct options_entry *entry = &parser.list.entries[i];
        longs[i] =
            (struct option){entry->name, argument_rule(entry), NULL, FIRST_LONG_CODE + (int)i};
        if (entry->letter)
            buf_printf(&letters, "%c%s", entry->letter, entry->argument ? ":" : "");
    }

    optind = 0;
    for (int code; (code = getopt_long(argc, argv, buf_text(&letters), longs, NULL)) != -1;)
        apply(&parser, code, argv);
    free(parser.list.entries);
    return argv + optind;
}

static const struct command_line_command *command_at(const void *table, size_t index, size_t size)
{
    return (const void *)((const char *)table + index * size);
}

size_t command_line_pick_command(const char *intro, const void *table, size_t count, size_t size,
                                 int *argc, char ***argv)
{
    AUTO(buf_free) struct buf help = {0};
    buf_printf(&help, "%s\nUsage: %s COMMAND [OPTION]...\n\nCommands, each with its own --help:\n",
               intro, program_name());
    for (size_t i = 0; i < count; i++)
        buf_printf(&help, "  %-7s  %s\n", command_at(table, i, size)->name,
                   command_at(table, i, size)->help);
    char **rest =
        command_line_parse(&(struct command_line){buf_text(&help), NULL, true}, *argc, *argv);
    if (!rest[0])
        command_line_fail("no command given");
    *argc -= (int)(rest - *argv);
    *argv = rest;
    for (size_t i = 0; i < count; i++)
        if (strcmp(rest[0], command_at(table, i, size)->name) == 0)
            return i;
    command_line_fail("unknown command '%s'", rest[0]);
}
