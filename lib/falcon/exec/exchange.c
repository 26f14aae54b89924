#include "falcon/exec/exchange.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "falcon/falcon.h"

enum { READ_SIZE = 64 * 1024, KEPT_BUFFER_MAX = 4 * READ_SIZE, FRAME_HEAD_MAX = 32 };

/* A long task's stderr is passed on this soon. */
#define ERRORS_DELAY (100 * MILLISECOND)

size_t exchange_pipe_size(int fd)
{
    int size = 0;
    ioctl(fd, FIONREAD, &size);
    return (size_t)size;
}

void exchange_free(struct exchange *exchange)
{
    buf_free(&exchange->unsent);
    buf_free(&exchange->received);
}

/* Returns false if the worker has closed its stdin. */
static bool send_some(struct exchange *exchange)
{
    ssize_t sent = write(exchange->input, exchange->unsent.data + exchange->sent,
                         exchange->unsent.size - exchange->sent);
    exchange->sent += sent > 0 ? (size_t)sent : 0;
    return sent >= 0 || errno == EAGAIN;
}

void exchange_begin(struct exchange *exchange, struct span input, const struct context *context)
{
    struct buf *out = &exchange->unsent;
    if (context && context_must_send(&exchange->contexts, context)) {
        buf_printf(out, "%zu set %zu\n", context->size, context_register(context->number));
        buf_add(out, (struct span){context->data, context->size});
    }
    size_t start = out->size;
    if (context)
        buf_printf(out, "%zu use %zu\n", input.size, context_register(context->number));
    else if (exchange->is_framed)
        buf_printf(out, "%zu\n", input.size);
    buf_add(out, input);
    if (!exchange->is_framed)
        buf_add_byte(out, '\n');
    exchange->task_size = out->size - start;
    send_some(exchange);
}

static size_t unread_size(const struct exchange *exchange)
{
    return exchange->unsent.size - exchange->sent + exchange_pipe_size(exchange->input);
}

bool exchange_is_unread(const struct exchange *exchange)
{
    return unread_size(exchange) >= exchange->task_size;
}

/* Returns how many bytes it has read: 0 at the end of the pipe, or -1 if it is empty. */
static ssize_t read_some(int fd, struct buf *to)
{
    ssize_t got = read(fd, buf_reserve(to, READ_SIZE), READ_SIZE);
    to->size += got > 0 ? (size_t)got : 0;
    return got;
}

/* Takes a decimal number and the byte `end` off the text. */
static bool take_number(struct span *text, char end, size_t *number)
{
    enum { DIGITS_MAX = 18 };
    size_t length = 0;
    for (*number = 0; length < MIN(text->size, DIGITS_MAX) && text->data[length] >= '0' &&
                      text->data[length] <= '9';
         length++)
        *number = *number * 10 + (size_t)(text->data[length] - '0');
    bool is_whole = length && length < text->size && text->data[length] == end;
    *text = span_skip(*text, length + 1);
    return is_whole;
}

/* These return false while the answer is incomplete. Otherwise they set `*end`, and with
 * EXCHANGE_ANSWERED also `*data`. */

static bool parse_line(struct exchange *exchange, struct span *data, enum exchange_end *end)
{
    struct span all = buf_span(&exchange->received);
    exchange->searched += span_find(span_skip(all, exchange->searched), '\n');
    *data = (struct span){all.data, exchange->searched + 1};
    *end = exchange->searched > FALCON_DATA_MAX ? EXCHANGE_TOO_LONG : EXCHANGE_ANSWERED;
    return exchange->searched < all.size || *end == EXCHANGE_TOO_LONG;
}

static bool parse_frame(const struct exchange *exchange, struct span *data, uint8_t *status,
                        enum exchange_end *end)
{
    struct span rest = buf_span(&exchange->received);
    if (rest.size < FRAME_HEAD_MAX && span_find(rest, '\n') == rest.size)
        return false;
    size_t number = 0;
    *end = EXCHANGE_MALFORMED;
    if (!take_number(&rest, ' ', &number) || number > UINT8_MAX ||
        !take_number(&rest, '\n', &data->size))
        return true;
    *status = (uint8_t)number;
    data->data = exchange->received.data + exchange->received.size - rest.size;
    *end = data->size > FALCON_DATA_MAX ? EXCHANGE_TOO_LONG : EXCHANGE_ANSWERED;
    return rest.size >= data->size || *end == EXCHANGE_TOO_LONG;
}

static void empty(struct buf *buf)
{
    buf->size = 0;
    if (buf->capacity > KEPT_BUFFER_MAX)
        buf_free(buf);
}

/* A first answer that comes before the task has been read is a greeting. */
static bool take_answer(struct exchange *exchange, struct exchange_answer *answer,
                        enum exchange_end *end)
{
    struct span data = {0};
    if (!(exchange->is_framed ? parse_frame(exchange, &data, &answer->status, end)
                              : parse_line(exchange, &data, end)))
        return false;
    if (*end != EXCHANGE_ANSWERED)
        return true;
    if (data.data + data.size < exchange->received.data + exchange->received.size ||
        exchange->sent < exchange->unsent.size ||
        (!exchange->has_answered && exchange_is_unread(exchange))) {
        *end = EXCHANGE_SURPLUS;
        return true;
    }
    buf_add(&answer->data, data);
    empty(&exchange->received);
    empty(&exchange->unsent);
    exchange->sent = exchange->searched = 0;
    exchange->has_answered = true;
    return true;
}

/* poll() looks at stdout before stderr. So whatever was written to stderr before the answer is seen
 * with it. Likewise, all that the worker has written is seen with its exit. */
enum exchange_end exchange_await(struct exchange *exchange, struct exchange_answer *answer)
{
    enum { EXIT, OUTPUT, ERRORS, INPUT };
    bool can_send = true;
    for (int64_t errors_due = NEVER;;) {
        struct pollfd fds[] = {
            [EXIT] = {exchange->exit, POLLIN, 0},
            [OUTPUT] = {exchange->output, POLLIN, 0},
            [ERRORS] = {exchange->has_closed_errors ? -1 : exchange->errors, POLLIN, 0},
            [INPUT] = {exchange->input, POLLOUT, 0}};
        bool is_sending = can_send && exchange->sent < exchange->unsent.size;
        poll(fds, is_sending ? INPUT + 1 : INPUT,
             errors_due == NEVER ? -1 : (int)(ERRORS_DELAY / MILLISECOND));
        if (fds[INPUT].revents)
            can_send = send_some(exchange);
        if (fds[ERRORS].revents) {
            exchange->has_closed_errors = read_some(exchange->errors, &answer->errors) == 0;
            errors_due = clock_min(errors_due, clock_now() + ERRORS_DELAY);
        }
        ssize_t got = fds[OUTPUT].revents ? read_some(exchange->output, &exchange->received) : -1;
        enum exchange_end end = EXCHANGE_CLOSED;
        if (got > 0 ? take_answer(exchange, answer, &end) : got == 0 || fds[EXIT].revents)
            return end;
        if (answer->errors.size >= READ_SIZE || (errors_due != NEVER && clock_now() >= errors_due))
            return EXCHANGE_HAS_ERRORS;
    }
}
