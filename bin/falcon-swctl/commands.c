/* What several subcommands share. */

#include "commands.h"

#include <string.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/words.h"
#include "cli/command_line.h"
#include "falcon/proto/key.h"
#include "io/lines.h"
#include "switch/control.h"
#include "switch/engine/engine.h"

bool command_set_engine(void *target, const char *value, struct error *error)
{
    const struct engine_kind *kind =
        strcmp(value, engine_swx.name) == 0 ? &engine_swx : &engine_native;
    if (strcmp(value, kind->name) != 0)
        return error_input(error, "expected %s or %s", engine_native.name, engine_swx.name);
    *(const struct engine_kind **)target = kind;
    return true;
}

bool command_load_token(const char *state_dir, uint64_t *token, struct error *error)
{
    struct key key;
    if (!key_load(state_dir, KEY_MAKE_IF_MISSING, &key, error))
        return false;
    *token = key_token(&key);
    return true;
}

char **command_parse(int argc, char **argv, const char *intro, const struct options_entry *entries,
                     int least, int most)
{
    char **operands = command_line_parse(&(struct command_line){intro, entries, false}, argc, argv);
    int count = argc - (int)(operands - argv);
    if (count < least || count > most)
        command_line_fail("too %s arguments for %s", count < least ? "few" : "many", argv[0]);
    return operands;
}

void command_spare_terminal(const char *path)
{
    if (strcmp(path, "-") == 0 && isatty(STDOUT_FILENO))
        command_line_fail("a capture is not text; pipe it to 'falcon-swctl decode -'");
}

bool command_read_program(const char *path, struct buf *text, struct error *error)
{
    if (!path)
        buf_add(text, spec_builtin());
    return !path || lines_read_text(path, SPEC_SIZE_MAX, text, error);
}

bool command_send(const char *state_dir, const char *name, char *const *arguments, int fd,
                  struct error *error)
{
    AUTO(buf_free) struct buf request = {0};
    words_add(&request, span_of(name));
    words_add_all(&request, arguments);
    json_auto_t *reply = control_call_with(state_dir, buf_span(&request), fd, error);
    return reply != NULL;
}
