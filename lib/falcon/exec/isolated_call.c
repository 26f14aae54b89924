#include "falcon/exec/isolated_call.h"

#include <fcntl.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/words.h"
#include "falcon/exec/invocation.h"
#include "falcon/exec/run.h"
#include "falcon/proto/call.h"
#include "io/file.h"

/* The process gets the executor's environment and directory, as any function does. */
void isolated_call_start(struct runner *runner, struct execution *execution,
                         const struct message *call)
{
    AUTO(buf_free) struct buf argv = {0};
    words_add(&argv, span_of("/proc/self/exe"));
    for (struct span rest = runner->plugins, path; words_next(&rest, &path);)
        buf_printf(&argv, "--plugin=%s%c", path.data, 0);
    buf_printf(&argv, "--" ISOLATED_CALL_OPTION "=%.*s:-%c", (int)call->name.size, call->name.data,
               0);
    struct message grant = {.serial = call->serial,
                            .flags = call->flags,
                            .duration_ns = call->duration_ns,
                            .argv = buf_span(&argv),
                            .number = call->data.size,
                            .data = call->data};
    run_start(runner, execution, &runner->own_job, &grant);
}

static bool read_argument(struct span text, struct buf *argument)
{
    if (!span_is(text, "-"))
        return sodium_hex2bin((uint8_t *)buf_reserve(argument, text.size + 1), text.size, text.data,
                              text.size, NULL, &argument->size, NULL) == 0;
    char *room = buf_reserve(argument, FALCON_DATA_MAX + 1);
    argument->size = fread(room, 1, FALCON_DATA_MAX + 1, stdin);
    return !ferror(stdin) && argument->size <= FALCON_DATA_MAX;
}

/* Moves stdout and stderr to `kept`, so that nothing the function prints gets into its result. */
static void divert_output(int kept[2])
{
    AUTO(file_close) int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++) {
        kept[fd - STDOUT_FILENO] = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        dup2(nowhere, fd);
    }
}

int isolated_call_run(struct span plugins, const char *call, struct error *error)
{
    struct span name = {call, strcspn(call, ":")};
    AUTO(buf_free) struct buf argument = {0};
    int kept[2];
    divert_output(kept);
    struct idmap functions = {0};
    bool loaded = functions_load(&functions, plugins, error);
    const struct falcon_function *function = functions_find(&functions, call_function_id(name));
    idmap_free(&functions);
    if (!loaded || !function ||
        !read_argument(span_skip(span_of(call), name.size + 1), &argument)) {
        dup2(kept[1], STDERR_FILENO);
        if (loaded)
            error_input(
                error,
                "--" ISOLATED_CALL_OPTION
                ": expected a known function, a colon, and its argument in hexadecimal or - for "
                "up to 16 MiB from stdin");
        return -1;
    }
    AUTO(invocation_free) struct invocation invocation;
    invocation_prepare(&invocation, function, buf_span(&argument));
    invocation_run(&invocation);
    file_write_all(kept[invocation.exit != 0], invocation.result);
    return invocation.exit;
}
