#include "falcon/exec/isolated_call.h"

#include <fcntl.h>
#include <sodium.h>
#include <string.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/words.h"
#include "falcon/exec/run.h"
#include "falcon/proto/call.h"
#include "io/file.h"

/* The process gets the executor's environment and directory, as any function does. */
void isolated_call_start(struct runner *runner, struct execution *execution,
                         const struct message *call)
{
    AUTO(buf_free) struct buf environment = {0};
    words_add_all(&environment, environ);
    struct message job = {
        .umask = file_umask(), .cwd = span_of("/proc/self/cwd"), .env = buf_span(&environment)};

    char hex[2 * FALCON_ARGUMENT_MAX + 1];
    sodium_bin2hex(hex, sizeof hex, (const uint8_t *)call->data.data, call->data.size);
    AUTO(buf_free) struct buf argv = {0};
    words_add(&argv, span_of("/proc/self/exe"));
    for (struct span rest = runner->plugins, path; words_next(&rest, &path);)
        buf_printf(&argv, "--plugin=%s%c", path.data, 0);
    buf_printf(&argv, "--" ISOLATED_CALL_OPTION "=%.*s:%s%c", (int)call->name.size, call->name.data,
               hex, 0);
    struct message grant = {
        .serial = call->serial, .duration_ns = call->duration_ns, .argv = buf_span(&argv)};
    run_start(runner, execution, &job, &grant);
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
    struct span hex = span_skip(span_of(call), name.size + 1);
    char argument[FALCON_ARGUMENT_MAX];
    size_t size = 0;
    int kept[2];
    divert_output(kept);
    struct idmap functions = {0};
    bool loaded = functions_load(&functions, plugins, error);
    const struct falcon_function *function = functions_find(&functions, call_function_id(name));
    idmap_free(&functions);
    if (!loaded || !function ||
        sodium_hex2bin((uint8_t *)argument, sizeof argument, hex.data, hex.size, NULL, &size,
                       NULL) < 0) {
        dup2(kept[1], STDERR_FILENO);
        if (loaded)
            error_input(error,
                        "--" ISOLATED_CALL_OPTION
                        ": expected a known function, a colon, and its argument in hexadecimal");
        return -1;
    }
    struct invocation invocation;
    invocation_prepare(&invocation, function, (struct span){argument, size});
    invocation_run(&invocation);
    file_write_all(kept[invocation.exit != 0],
                   (struct span){invocation.result, invocation.call.result_size});
    return invocation.exit;
}
