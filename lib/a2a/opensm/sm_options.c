#include "a2a/opensm/sm_options.h"

#include <stdlib.h>

#include "a2a/opensm/sm_headers.h"
#include "base/scan.h"

static bool take_path(struct span word, const char *key, struct file_path *path)
{
    if (!scan_text(&word, key) || !word.size)
        return false;
    *path = file_path("%.*s", (int)word.size, word.data);
    return true;
}

static bool take_option(struct sm_options *options, struct span word)
{
    if (span_is(word, "a2a-fail-slow"))
        return options->fail_slow = true;
    return take_path(word, "a2a-plan=", &options->plan) ||
           take_path(word, "a2a-hosts=", &options->hosts) ||
           take_path(word, "a2a-failures=", &options->failures);
}

bool sm_options_parse(struct sm_options *options, const struct osm_subn_opt *opensm,
                      struct error *error)
{
    const char *path = getenv("A2A_PLAN");
    options->plan = path && *path ? file_path("%s", path)
                                  : file_path("%s/opensm-a2a-plan.jsonl", opensm->dump_files_dir);
    /* All plug-ins get the same words. */
    bool has_others = strpbrk(opensm->event_plugin_name, ", \t");
    bool valid = true;
    for (struct span rest = span_of(opensm->event_plugin_options ?: ""), word;
         scan_word(&rest, &word);)
        if (!take_option(options, word) && (!has_others || span_starts_with(word, "a2a-")))
            valid = error_input(error,
                                "event_plugin_options has '%.*s'; expected a2a-plan=FILE, "
                                "a2a-hosts=FILE, a2a-failures=FILE or a2a-fail-slow",
                                SPAN_BRIEF(word));
    return valid;
}

/* OpenSM keeps this option in a local variable of main(). */
bool sm_options_is_run_once(void)
{
    FILE *arguments = fopen("/proc/self/cmdline", "re");
    if (!arguments)
        return false;
    char *word = NULL;
    size_t capacity = 0;
    bool found = false;
    while (!found && getdelim(&word, &capacity, '\0', arguments) > 0)
        found = !strcmp(word, "-o") || !strcmp(word, "-once") || !strcmp(word, "--once");
    free(word);
    fclose(arguments);
    return found;
}
