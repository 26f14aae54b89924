#include "falcon/exec/exchange.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/mem.h"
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

void exchange_answer_free(struct exchange_answer *answer)
{
    free(answer->long_data);
    buf_free(&answer->errors);
}

/* Returns false if the worker has closed its stdin. */
static bool send_some(struct exchange *exchange)
{
    ssize_t sent = write(exchange->input, exchange->unsent.data + exchange->sent,
                         exchange->unsent.size - exchange->sent);
    exchange->sent += sent > 0 ? (size_t)sent : 0;
    return sent >= 0 || errno == EAGAIN;
}

static void add_frame(struct buf *out, struct span data, const char *verb,
                      const struct context *context)
{
    buf_add_number(out, data.size);
    if (context) {
        buf_add_text(out, verb);
        buf_add_number(out, context_register(context->number));
    }
    buf_add_byte(out, '\n');
    buf_add(out, data);
}

void exchange_add_task(struct exchange *exchange, struct span input, const struct context *context)
{
    struct buf *out = &exchange->unsent;
    if (exchange->is_framed) {
        add_frame(out, input, " use ", context);
    } else {
        buf_add(out, input);
        buf_add_byte(out, '\n');
    }
}

void exchange_begin(struct exchange *exchange, struct span input, const struct context *context)
{
    if (context && context_must_send(&exchange->contexts, context))
        add_frame(&exchange->unsent, (struct span){context->data, context->size}, " set ", context);
    size_t start = exchange->unsent.size;
    exchange_add_task(exchange, input, context);
    exchange->task_size = exchange->unsent.size - start;
    exchange->owed = 1;
    send_some(exchange);
}

static size_t unread_size(const struct exchange *exchange)
{
    return exchange->unsent.size - exchange->sent + exchange_pipe_size(exchange->input);
}

bool exchange_is_unread(const struct exchange *exchange)
{
    return exchange->owed <= 1 && unread_size(exchange) >= exchange->task_size;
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

bool exchange_receive(struct exchange *exchange)
{
    return read_some(exchange->output, &exchange->received) > 0;
}

/* The first answer in what has been received. All but `end` are set only with EXCHANGE_ANSWERED. */
struct parsed {
    enum exchange_end end;
    uint8_t status;
    struct span data; /* it ends where the answer does */
};

/* These return false while the answer is incomplete. */

static bool parse_line(struct span text, size_t *searched, struct parsed *parsed)
{
    *searched += span_find(span_skip(text, *searched), '\n');
    *parsed = (struct parsed){*searched > FALCON_DATA_MAX ? EXCHANGE_TOO_LONG : EXCHANGE_ANSWERED,
                              0,
                              {text.data, *searched + 1}};
    return *searched < text.size || parsed->end == EXCHANGE_TOO_LONG;
}

static bool parse_frame(struct span text, struct parsed *parsed)
{
    if (text.size < FRAME_HEAD_MAX && span_find(text, '\n') == text.size)
        return false;
    struct span rest = text;
    size_t status = 0;
    size_t size = 0;
    parsed->end = EXCHANGE_MALFORMED;
    if (!take_number(&rest, ' ', &status) || status > UINT8_MAX || !take_number(&rest, '\n', &size))
        return true;
    *parsed = (struct parsed){size > FALCON_DATA_MAX ? EXCHANGE_TOO_LONG : EXCHANGE_ANSWERED,
                              (uint8_t)status,
                              {text.data + text.size - rest.size, size}};
    return rest.size >= size || parsed->end == EXCHANGE_TOO_LONG;
}

static bool parse(const struct exchange *exchange, size_t offset, size_t *searched,
                  struct parsed *parsed)
{
    struct span text = span_skip(buf_span(&exchange->received), offset);
    return text.size &&
           (exchange->is_framed ? parse_frame(text, parsed) : parse_line(text, searched, parsed));
}

static size_t offset_after(const struct exchange *exchange, const struct parsed *parsed)
{
    return (size_t)(parsed->data.data - exchange->received.data) + parsed->data.size;
}

size_t exchange_count_answers(const struct exchange *exchange, size_t *offset)
{
    size_t count = 0;
    for (struct parsed parsed = {0};
         parse(exchange, *offset, &(size_t){0}, &parsed) && parsed.end == EXCHANGE_ANSWERED;
         count++)
        *offset = offset_after(exchange, &parsed);
    return count;
}

static void empty(struct buf *buf)
{
    buf->size = 0;
    if (buf->capacity > KEPT_BUFFER_MAX)
        buf_free(buf);
}

/* A first answer that comes before the task has been read is a greeting. */
static bool has_surplus(const struct exchange *exchange)
{
    return exchange->taken < exchange->received.size || exchange->sent < exchange->unsent.size ||
           (!exchange->has_answered && exchange_is_unread(exchange));
}

static bool take_answer(struct exchange *exchange, struct exchange_answer *answer,
                        enum exchange_end *end)
{
    struct parsed parsed;
    if (!parse(exchange, exchange->taken, &exchange->searched, &parsed))
        return false;
    *end = parsed.end;
    if (*end != EXCHANGE_ANSWERED)
        return true;
    exchange->taken = offset_after(exchange, &parsed);
    exchange->searched = 0;
    if (--exchange->owed == 0 && has_surplus(exchange)) {
        *end = EXCHANGE_SURPLUS;
        return true;
    }
    answer->status = parsed.status;
    size_t size = parsed.data.size;
    char *room = size > sizeof answer->short_data
                     ? answer->long_data = mem_resize(answer->long_data, size, 1)
                     : answer->short_data;
    answer->data = (struct span){memcpy(room, parsed.data.data, size), size};
    exchange->has_answered = true;
    exchange->quiet_answers++;
    if (!exchange->owed) {
        empty(&exchange->received);
        empty(&exchange->unsent);
        exchange->sent = exchange->taken = 0;
    }
    return true;
}

/* poll() looks at stdout before stderr. So whatever was written to stderr before the answer is seen
 * with it. Likewise, all that the worker has written is seen with its exit. */
enum exchange_end exchange_await(struct exchange *exchange, struct exchange_answer *answer)
{
    enum { EXIT, OUTPUT, ERRORS, INPUT };
    enum exchange_end end = EXCHANGE_CLOSED;
    if (take_answer(exchange, answer, &end))
        return end;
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
            exchange->quiet_answers = 0;
            exchange->has_closed_errors = read_some(exchange->errors, &answer->errors) == 0;
            errors_due = clock_min(errors_due, clock_now() + ERRORS_DELAY);
        }
        ssize_t got = fds[OUTPUT].revents ? read_some(exchange->output, &exchange->received) : -1;
        if (got > 0 ? take_answer(exchange, answer, &end) : got == 0 || fds[EXIT].revents)
            return end;
        if (answer->errors.size >= READ_SIZE || (errors_due != NEVER && clock_now() >= errors_due))
            return EXCHANGE_HAS_ERRORS;
    }
}
