#include "falcon/proto/message.h"

#include <unistd.h>

#include "base/bytes.h"
#include "base/words.h"
#include "falcon/falcon.h"

enum { LENGTH_SIZE = 4 };

/* One description of the fields serves both directions: it writes if there is an `out`. */
struct codec {
    struct buf *out;
    struct span in;
    bool truncated;
};

static void number(struct codec *codec, size_t width, uint64_t *value)
{
    if (codec->out) {
        bytes_put(buf_reserve(codec->out, width), width, *value);
        codec->out->size += width;
    } else if (codec->in.size >= width) {
        *value = bytes_get(codec->in.data, width);
        codec->in = span_skip(codec->in, width);
    } else {
        codec->truncated = true;
    }
}

static void string(struct codec *codec, struct span *value)
{
    uint64_t size = value->size;
    number(codec, LENGTH_SIZE, &size);
    if (codec->out) {
        buf_add(codec->out, *value);
    } else if (codec->in.size >= size) {
        *value = (struct span){codec->in.data, size};
        codec->in = span_skip(codec->in, size);
    } else {
        codec->truncated = true;
    }
}

static void call_fields(struct codec *codec, struct message *message)
{
    if (message->type == MESSAGE_PROVIDE) {
        string(codec, &message->tags);
    } else if (message->type == MESSAGE_CLOCK) {
        number(codec, 8, &message->time_ns);
    } else if (message->type == MESSAGE_CALL) {
        number(codec, 8, &message->serial);
        number(codec, 8, &message->timeout_ns);
        number(codec, 1, &message->apart);
        string(codec, &message->name);
        string(codec, &message->data);
    } else if (message->type == MESSAGE_RETURN) {
        number(codec, 8, &message->serial);
        number(codec, 1, &message->cause);
        number(codec, 1, &message->exit);
        number(codec, 8, &message->time_ns);
        number(codec, 8, &message->run_ns);
        string(codec, &message->data);
    }
}

static void fields(struct codec *codec, struct message *message)
{
    uint64_t type = message->type;
    number(codec, 1, &type);
    message->type = (enum message_type)type;
    switch (message->type) {
    case MESSAGE_NODE:
        number(codec, 4, &message->features);
        string(codec, &message->node);
        break;
    case MESSAGE_JOB:
        number(codec, 4, &message->features);
        number(codec, 2, &message->umask);
        string(codec, &message->cwd);
        string(codec, &message->env);
        break;
    case MESSAGE_CLAIM:
    case MESSAGE_DECLINE:
    case MESSAGE_HOLD:
    case MESSAGE_REFUSE:
        number(codec, 8, &message->serial);
        break;
    case MESSAGE_GRANT:
        number(codec, 8, &message->serial);
        number(codec, 8, &message->timeout_ns);
        string(codec, &message->argv);
        string(codec, &message->cwd);
        string(codec, &message->env);
        break;
    case MESSAGE_OUTPUT:
        number(codec, 8, &message->serial);
        number(codec, 1, &message->fd);
        string(codec, &message->data);
        break;
    case MESSAGE_RESULT:
        number(codec, 8, &message->serial);
        number(codec, 1, &message->cause);
        number(codec, 1, &message->exit);
        number(codec, 1, &message->signal);
        number(codec, 8, &message->run_ns);
        break;
    default:
        call_fields(codec, message);
        break;
    }
}

void message_encode(const struct message *message, struct buf *out)
{
    struct message copy = *message;
    fields(&(struct codec){.out = out}, &copy);
}

void message_send(struct stream *stream, const struct message *message)
{
    struct buf bytes = {0};
    message_encode(message, &bytes);
    /* A result is mostly followed by its slot's next claim. Together they wake the submitter once.
     */
    (message->type == MESSAGE_RESULT ? stream_send_lazily : stream_send)(stream, buf_span(&bytes));
    buf_free(&bytes);
}

static bool makes_sense(const struct message *message)
{
    if (message->type == MESSAGE_GRANT && message->argv.size == 0)
        return false;
    if (message->type == MESSAGE_OUTPUT && message->fd != STDOUT_FILENO &&
        message->fd != STDERR_FILENO)
        return false;
    if (message->type == MESSAGE_CALL && message->data.size > FALCON_ARGUMENT_MAX)
        return false;
    return words_valid(message->tags) && message->time_ns <= INT64_MAX / 2 &&
           words_valid(message->argv) && words_valid(message->env) &&
           message->timeout_ns <= INT64_MAX / 2 && message->run_ns <= INT64_MAX;
}

bool message_decode(struct span bytes, struct message *message, struct error *error)
{
    struct codec codec = {.in = bytes};
    *message = (struct message){0};
    fields(&codec, message);
    if (codec.truncated || !makes_sense(message))
        return error_system(error, "it sent a malformed message of type %#x", message->type);
    return true;
}
