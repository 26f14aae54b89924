#include "falcon/proto/message.h"

#include <string.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/words.h"
#include "falcon/falcon.h"

enum { LENGTH_SIZE = 4, FIELDS_MAX = 12 };

/* A number of `width` bytes, or with a width of 0, a string that follows its length. */
struct field {
    uint16_t offset;
    uint8_t width;
};

#define NUMBER(name, width)                                                                        \
    {                                                                                              \
        offsetof(struct message, name), width                                                      \
    }
#define STRING(name)                                                                               \
    {                                                                                              \
        offsetof(struct message, name), 0                                                          \
    }

/* Each list ends at an offset of 0. */
static const struct field layouts[UINT8_MAX + 1][FIELDS_MAX + 1] = {
    [MESSAGE_ACK] = {NUMBER(received, 8)},
    [MESSAGE_HELLO] = {NUMBER(session, 8), NUMBER(executor, 8), NUMBER(generation, 4),
                       NUMBER(received, 8), NUMBER(stamp, 8), STRING(node), STRING(tags),
                       NUMBER(slots, 2), STRING(data)},
    [MESSAGE_PING] = {NUMBER(received, 8), NUMBER(stamp, 8)},
    [MESSAGE_LIVENESS] = {NUMBER(session, 8)},
    [MESSAGE_CLAIM] = {NUMBER(serial, 8), NUMBER(digest, 8)},
    [MESSAGE_RESERVE] = {NUMBER(serial, 8), NUMBER(digest, 8)},
    [MESSAGE_OUTPUT] = {NUMBER(serial, 8), NUMBER(fd, 1), STRING(data)},
    [MESSAGE_RESULT] = {NUMBER(serial, 8), NUMBER(cause, 1), NUMBER(flags, 1), NUMBER(exit, 1),
                        NUMBER(signal, 1), NUMBER(time_ns, 8), NUMBER(run_ns, 8), STRING(data),
                        NUMBER(cpu_ns, 8), NUMBER(max_rss_bytes, 8)},
    [MESSAGE_DECLINE] = {NUMBER(serial, 8)},
    [MESSAGE_HOLD] = {NUMBER(serial, 8)},
    [MESSAGE_BATCH] = {STRING(data)},
    [MESSAGE_FENCED] = {NUMBER(number, 8)},
    [MESSAGE_FAULT] = {STRING(data)},
    [MESSAGE_SURPLUS] = {STRING(data)},
    [MESSAGE_WELCOME] = {NUMBER(received, 8), NUMBER(stamp, 8), NUMBER(time_ns, 8),
                         NUMBER(duration_ns, 8)},
    [MESSAGE_PONG] = {NUMBER(received, 8), NUMBER(stamp, 8), NUMBER(time_ns, 8)},
    [MESSAGE_JOB] = {NUMBER(umask, 2), STRING(cwd), STRING(env), NUMBER(flags, 1), STRING(argv),
                     STRING(data)},
    [MESSAGE_GRANT] = {NUMBER(serial, 8), NUMBER(attempt, 4), NUMBER(duration_ns, 8), STRING(argv),
                       STRING(cwd), STRING(env), NUMBER(flags, 2), NUMBER(first, 8), STRING(name),
                       NUMBER(number, 8), STRING(data), STRING(slot_marks)},
    [MESSAGE_CALL] = {NUMBER(serial, 8), NUMBER(duration_ns, 8), NUMBER(flags, 2), STRING(name),
                      STRING(data), NUMBER(number, 8), NUMBER(first, 8)},
    [MESSAGE_REFUSE] = {NUMBER(serial, 8), NUMBER(duration_ns, 8)},
    [MESSAGE_FENCE] = {NUMBER(number, 8), STRING(data)},
    [MESSAGE_RECEIPT] = {NUMBER(first, 8), NUMBER(number, 8)},
    [MESSAGE_RESERVED] = {NUMBER(serial, 8), NUMBER(duration_ns, 8)},
    [MESSAGE_UNRESERVED] = {NUMBER(serial, 8), NUMBER(flags, 2)},
    [MESSAGE_INPUT] = {NUMBER(serial, 8), STRING(data)},
    [MESSAGE_CONTEXT] = {NUMBER(number, 8), STRING(data)},
};

static void put_number(struct buf *out, size_t width, uint64_t value)
{
    bytes_put(buf_reserve(out, width), width, value);
    out->size += width;
}

void message_encode(const struct message *message, struct buf *out)
{
    put_number(out, 1, message->type);
    for (const struct field *field = layouts[message->type]; field->offset; field++) {
        const void *member = (const char *)message + field->offset;
        if (field->width) {
            put_number(out, field->width, *(const uint64_t *)member);
        } else {
            const struct span *string = member;
            put_number(out, LENGTH_SIZE, string->size);
            buf_add(out, *string);
        }
    }
}

static bool take_number(struct span *rest, size_t width, uint64_t *value)
{
    if (rest->size < width)
        return false;
    *value = bytes_get(rest->data, width);
    *rest = span_skip(*rest, width);
    return true;
}

static bool take_string(struct span *rest, struct span *string)
{
    uint64_t size = 0;
    if (!take_number(rest, LENGTH_SIZE, &size) || rest->size < size)
        return false;
    *string = (struct span){rest->data, size};
    *rest = span_skip(*rest, size);
    return true;
}

static bool are_marks_valid(const struct message *message)
{
    struct span rest = message->argv, marks = message->slot_marks;
    for (uint64_t mark; take_number(&marks, MESSAGE_MARK_SIZE, &mark);) {
        if (mark > rest.size ||
            !span_starts_with(span_skip(rest, rest.size - mark), MESSAGE_SLOT_TEXT))
            return false;
        rest = span_skip(rest, rest.size - mark + strlen(MESSAGE_SLOT_TEXT));
    }
    return !marks.size;
}

static bool makes_sense(const struct message *message)
{
    if (message->type == MESSAGE_GRANT &&
        (message->argv.size == 0 || message->data.size > message->number ||
         !are_marks_valid(message)))
        return false;
    if (message->type == MESSAGE_OUTPUT && message->fd != STDOUT_FILENO &&
        message->fd != STDERR_FILENO)
        return false;
    if (message->type == MESSAGE_CALL && message->data.size > FALCON_DATA_MAX)
        return false;
    uint64_t sizes = message->stamp | message->time_ns | message->duration_ns | message->run_ns |
                     message->cpu_ns | message->max_rss_bytes;
    return words_valid(message->tags) && words_valid(message->argv) && words_valid(message->env) &&
           sizes <= INT64_MAX / 2 && message->cause <= CAUSE_OUT_OF_MEMORY;
}

bool message_decode(struct span bytes, struct message *message, struct error *error)
{
    uint64_t type = 0;
    bool whole = take_number(&bytes, 1, &type);
    *message = (struct message){.type = (enum message_type)type};
    for (const struct field *field = layouts[type]; whole && field->offset; field++) {
        void *member = (char *)message + field->offset;
        whole =
            field->width ? take_number(&bytes, field->width, member) : take_string(&bytes, member);
    }
    if (!whole || !makes_sense(message))
        return error_system(error, "it sent a malformed message of type %#x", message->type);
    return true;
}

void message_write_argv(const struct message *grant, unsigned slot, struct buf *out)
{
    struct span rest = grant->argv, marks = grant->slot_marks;
    for (uint64_t mark; take_number(&marks, MESSAGE_MARK_SIZE, &mark);) {
        buf_add(out, (struct span){rest.data, rest.size - mark});
        buf_add_number(out, slot);
        rest = span_skip(rest, rest.size - mark + strlen(MESSAGE_SLOT_TEXT));
    }
    buf_add(out, rest);
}
