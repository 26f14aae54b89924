#include "falcon/exec/invocation.h"

#include <stdio.h>
#include <string.h>

#include "base/mem.h"
#include "falcon/proto/message.h"

static struct span copy(struct span bytes, char *to)
{
    if (bytes.size)
        memcpy(to, bytes.data, bytes.size);
    return (struct span){to, bytes.size};
}

void invocation_prepare(struct invocation *invocation, const struct falcon_function *function,
                        struct span argument)
{
    invocation->function = function;
    invocation->cancelled = 0;
    invocation->exit = 0;
    invocation->result = (struct span){invocation->short_result, 0};
    invocation->long_result = NULL;
    invocation->long_argument =
        argument.size > FALCON_ARGUMENT_MAX ? mem_check(malloc(argument.size + 1)) : NULL;
    char *room = invocation->long_argument ? invocation->long_argument : invocation->short_argument;
    invocation->argument = copy(argument, room);
    room[argument.size] = '\0';
}

void invocation_free(struct invocation *invocation)
{
    free(invocation->long_argument);
    free(invocation->long_result);
}

static void call_function(struct invocation *invocation, char *room, size_t limit)
{
    struct falcon_call call = {invocation->argument.data, invocation->argument.size, room, 0,
                               &invocation->cancelled};
    int status = invocation->function->run(&call);
    invocation->exit = status >= 0 && status <= UINT8_MAX ? (uint8_t)status : UINT8_MAX;
    invocation->result = (struct span){room, call.result_size};
    if (call.result_size <= limit)
        return;
    invocation->exit = UINT8_MAX;
    invocation->result.size =
        (size_t)snprintf(room, limit, "%s: the result is longer than FALCON_%s_MAX\n",
                         invocation->function->name, limit == FALCON_DATA_MAX ? "DATA" : "RESULT");
}

/* The room costs memory only where the function writes to it. */
static void call_large_function(struct invocation *invocation)
{
    AUTO_FREE char *room = mem_check(malloc(FALCON_DATA_MAX));
    call_function(invocation, room, FALCON_DATA_MAX);
    if (invocation->result.size > FALCON_RESULT_MAX)
        invocation->long_result = mem_check(malloc(invocation->result.size));
    invocation->result =
        copy(invocation->result,
             invocation->long_result ? invocation->long_result : invocation->short_result);
}

void invocation_run(struct invocation *invocation)
{
    if (invocation->function->flags & FALCON_LARGE) {
        call_large_function(invocation);
    } else if (!invocation->long_argument) {
        call_function(invocation, invocation->short_result, FALCON_RESULT_MAX);
    } else {
        invocation->exit = EXIT_CANNOT_RUN;
        invocation->result.size = (size_t)snprintf(
            invocation->short_result, FALCON_RESULT_MAX,
            "falcon-exec: the argument of '%s' has %zu bytes, and the limit is %d unless the "
            "function is FALCON_LARGE\n",
            invocation->function->name, invocation->argument.size, FALCON_ARGUMENT_MAX);
    }
}
