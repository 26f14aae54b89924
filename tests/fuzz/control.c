/* Any bytes as a request on the control socket, to a handler that sends its words back. */
#include "home.h"

#include <pthread.h>
#include <string.h>

#include "base/clock.h"
#include "base/words.h"
#include "switch/control.h"

static struct control *volatile control; /* kept where the search for leaks finds it */

/* A word that starts with ! is a failure, whose text is that word. */
static json_t *echo(void *context, char *const *words, struct error *error)
{
    json_t *sizes = json_array();
    for (; *words && **words != '!'; words++)
        json_array_append_new(sizes, json_integer((json_int_t)strlen(*words)));
    if (!*words)
        return json_pack("{so}", "sizes", sizes);
    json_decref(sizes);
    error_input(error, "%.100s", *words);
    return NULL;
}

static void *serve(void *loop)
{
    for (struct error error; loop_step(loop, NEVER, &error);)
        continue;
    abort();
}

static void start_server(void)
{
    struct error error;
    pthread_t thread;
    struct loop *loop = loop_create(&error);
    make_home();
    control = loop ? control_open(loop, home, echo, NULL, &error) : NULL;
    REQUIRE(control && pthread_create(&thread, NULL, serve, loop) == 0);
}

static void check_echo(struct span request, const json_t *reply, const struct error *error)
{
    const json_t *sizes = json_object_get(reply, "sizes");
    size_t count = 0;
    for (struct span word; words_next(&request, &word); count++) {
        if (word.data[0] == '!') {
            REQUIRE(!reply && error->status == STATUS_BAD_INPUT && error->text[0] == '!');
            return;
        }
        REQUIRE(!reply ||
                json_integer_value(json_array_get(sizes, count)) == (json_int_t)word.size);
    }
    REQUIRE(json_array_size(sizes) == count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_server);
    struct error error;
    struct span request = {(const char *)data, size};
    json_t *reply = control_call(home, request, &error);
    if (size && !data[size - 1])
        check_echo(request, reply, &error);
    else
        REQUIRE(!reply && error.status == STATUS_SURROUNDINGS);
    json_decref(reply);
    return 0;
}
