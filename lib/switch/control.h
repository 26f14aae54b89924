/* The Unix socket by which falcon-swctl sends requests to the switch of a state directory on this
 * host.
 *
 * A request is a command and its arguments, as a list of words. The reply is a JSON object. Only
 * the switch's own user and root are served. */
#pragma once

#include <jansson.h>

#include "base/buf.h"
#include "net/loop.h"

struct control;

/* `words` ends with NULL and has at least one. Returns the reply, or NULL and an error. */
typedef json_t *control_handler(void *context, char *const *words, struct error *error);

/* Takes the lock that keeps a second switch from starting, and listens. */
struct control *control_open(struct loop *loop, const char *state_dir, control_handler *handle,
                             void *context, struct error *error);

/* Stops listening, and releases the lock. */
void control_close(struct control *control);

/* For use in a handler. Returns the descriptor that came with the request, which the handler must
 * close, or -1. */
int control_take_descriptor(struct control *control);

/* Whether a switch holds the lock. */
bool control_is_held(const char *state_dir);

/* Sends a request, and returns the reply. Returns NULL on failure; an error that the switch reports
 * becomes `error`. */
json_t *control_call(const char *state_dir, struct span words, struct error *error);

/* Like control_call(), and passes the switch a copy of `fd`. */
json_t *control_call_with(const char *state_dir, struct span words, int fd, struct error *error);
