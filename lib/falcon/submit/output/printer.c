#include "falcon/submit/output/printer.h"

#include <pthread.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/fifo.h"
#include "base/mem.h"
#include "falcon/core/for_each.h"
#include "falcon/proto/diagnostic.h"
#include "io/file.h"

enum { WRITE_SIZE = 64 * 1024, ITEM_OVERHEAD = 256, COPIED_MAX = 1024 };

#define ERASE_LINE "\033[K"

enum { MARK_FD = -1 };

struct item {
    int fd; /* or MARK_FD, for an item that only stands for a position */
    enum render_form form;
    bool is_message;
    struct buf label;
    struct spool *bytes;
    STAILQ_ENTRY(item) link;
};

/* Items, and the line to show below them. */
struct batch {
    STAILQ_HEAD(item_queue, item) items;
    uint64_t weight; /* about the memory and disk that it holds; 0 if there is nothing to do */
    char *status;    /* NULL if it has not changed */
};

/* A position, as the bytes of stdout and stderr that come before it. */
struct mark {
    uint64_t bytes[2];
};

/* The state that only the printer's thread changes. */
struct writer {
    struct sink sinks[2];
    struct mark rendered;
    int fd;
    struct buf unwritten;
    bool line_open[2]; /* stdout or stderr has stopped within a line */
    bool stdout_shown; /* stdout is, or may lead to, the terminal */
    char *status;
    bool status_shown;
    bool pipe_closed;
};

struct printer {
    struct loop *loop;
    struct loop_watch watch;
    int wake_fd;
    struct batch added;
    struct item *text; /* the last of them, if more short output may be copied to it; or NULL */
    uint64_t marked;
    uint64_t delivered;
    pthread_t thread;
    struct writer writer;

    pthread_mutex_t lock; /* for all below */
    pthread_cond_t changed;
    struct batch queued;
    struct fifo marks;   /* of the positions after `delivered` that the thread has reached */
    uint64_t unfinished; /* the weight of what is queued or being written */
    bool wake_wanted;
    bool closing;
    bool failed;
    struct error failure;
};

static void batch_move(struct batch *to, struct batch *from)
{
    STAILQ_CONCAT(&to->items, &from->items);
    to->weight += from->weight;
    if (from->status) {
        free(to->status);
        to->status = from->status;
    }
    from->weight = 0;
    from->status = NULL;
}

static void hide_status(struct writer *writer)
{
    if (writer->status_shown)
        file_write_all(STDERR_FILENO, span_of("\r" ERASE_LINE));
    writer->status_shown = false;
}

/* The cursor is left at the start, so that another program's output overwrites the line. */
static void show_status(struct writer *writer)
{
    if (!writer->status || !*writer->status || writer->line_open[1] ||
        (writer->line_open[0] && writer->stdout_shown)) {
        hide_status(writer);
        return;
    }
    AUTO_FREE char *line = mem_printf("\r%s" ERASE_LINE "\r", writer->status);
    writer->status_shown = file_write_all(STDERR_FILENO, span_of(line));
}

static bool write_start(struct writer *writer, size_t size, struct error *error)
{
    struct span bytes = {writer->unwritten.data, size};
    bool is_stderr = writer->fd == STDERR_FILENO;
    if (!size)
        return true;
    if (is_stderr || writer->stdout_shown)
        hide_status(writer);
    writer->line_open[is_stderr] = bytes.data[size - 1] != '\n';
    bool written = sink_write(&writer->sinks[is_stderr], bytes, error);
    if (!written)
        writer->pipe_closed = errno == EPIPE;
    buf_drop(&writer->unwritten, size);
    return written;
}

static bool write_out(struct writer *writer, struct error *error)
{
    return write_start(writer, writer->unwritten.size, error);
}

/* A write ends with a line where it can, as the process may be killed before the next one. */
static bool write_piece(void *context, struct span piece, struct error *error)
{
    struct writer *writer = context;
    buf_add(&writer->unwritten, piece);
    writer->rendered.bytes[writer->fd == STDERR_FILENO] += piece.size;
    size_t size = writer->unwritten.size;
    if (size < WRITE_SIZE)
        return true;
    size_t newline = span_find_last(buf_span(&writer->unwritten), '\n');
    return write_start(writer, newline < size ? newline + 1 : size, error);
}

static bool write_item(struct writer *writer, const struct item *item, struct error *error)
{
    if (item->fd != writer->fd && !write_out(writer, error))
        return false;
    writer->fd = item->fd;
    /* A message of our own starts a line, whatever a task left unfinished. */
    if (item->is_message && (!write_out(writer, error) ||
                             (writer->line_open[1] && !write_piece(writer, span_of("\n"), error))))
        return false;
    return render_spool(item->form, buf_span(&item->label), item->bytes, write_piece, writer,
                        error);
}

static void reach_mark(struct printer *printer)
{
    pthread_mutex_lock(&printer->lock);
    fifo_push(&printer->marks, struct mark, printer->writer.rendered);
    pthread_mutex_unlock(&printer->lock);
}

/* Writes the items if `going`, and frees them in any case. Returns false once a write has
 * failed. */
static bool write_batch(struct printer *printer, struct batch *batch, bool going,
                        struct error *error)
{
    struct writer *writer = &printer->writer;
    FOR_EACH (STAILQ, item, &batch->items, link) {
        if (going && item->fd == MARK_FD)
            reach_mark(printer);
        else if (going)
            going = write_item(writer, item, error);
        spool_destroy(item->bytes);
        buf_free(&item->label);
        free(item);
    }
    going = going && write_out(writer, error);
    if (batch->status) {
        free(writer->status);
        writer->status = batch->status;
    }
    show_status(writer);
    return going;
}

static void *run(void *context)
{
    struct printer *printer = context;
    struct error error = {0};
    bool going = true;
    pthread_mutex_lock(&printer->lock);
    while (printer->queued.weight || !printer->closing) {
        if (!printer->queued.weight) {
            pthread_cond_wait(&printer->changed, &printer->lock);
            continue;
        }
        struct batch batch = {.items = STAILQ_HEAD_INITIALIZER(batch.items)};
        batch_move(&batch, &printer->queued);
        pthread_mutex_unlock(&printer->lock);
        going = write_batch(printer, &batch, going, &error);
        pthread_mutex_lock(&printer->lock);
        printer->unfinished -= batch.weight;
        if (!going && !printer->failed) {
            printer->failed = true;
            printer->failure = error;
        }
        if (printer->wake_wanted || !going)
            eventfd_write(printer->wake_fd, 1);
        printer->wake_wanted = false;
    }
    pthread_mutex_unlock(&printer->lock);
    return NULL;
}

static void on_wake(void *context)
{
    const struct printer *printer = context;
    eventfd_read(printer->wake_fd, &(eventfd_t){0});
}

struct printer *printer_create(struct loop *loop, enum sink_mode mode, struct error *error)
{
    struct printer *printer = mem_new(struct printer);
    printer->loop = loop;
    sink_init(&printer->writer.sinks[0], STDOUT_FILENO, mode);
    sink_init(&printer->writer.sinks[1], STDERR_FILENO, mode);
    printer->writer.stdout_shown = isatty(STDOUT_FILENO) || lseek(STDOUT_FILENO, 0, SEEK_CUR) < 0;
    STAILQ_INIT(&printer->added.items);
    STAILQ_INIT(&printer->queued.items);
    pthread_mutex_init(&printer->lock, NULL);
    pthread_cond_init(&printer->changed, NULL);
    printer->wake_fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC);
    int cause = printer->wake_fd < 0 ? errno : pthread_create(&printer->thread, NULL, run, printer);
    if (cause) {
        error_format(error, STATUS_SURROUNDINGS, cause, "cannot start a thread");
        file_close(&printer->wake_fd);
        free(printer);
        return NULL;
    }
    loop_watch(loop, &printer->watch, printer->wake_fd, EPOLLIN, on_wake, printer);
    return printer;
}

static void hand_over(struct printer *printer, bool closing)
{
    pthread_mutex_lock(&printer->lock);
    printer->unfinished += printer->added.weight;
    printer->closing = closing;
    printer->text = NULL;
    batch_move(&printer->queued, &printer->added);
    pthread_mutex_unlock(&printer->lock);
    pthread_cond_signal(&printer->changed);
}

void printer_flush(struct printer *printer)
{
    if (printer->added.weight)
        hand_over(printer, false);
}

void printer_destroy(struct printer *printer)
{
    if (!printer)
        return;
    hand_over(printer, true);
    pthread_join(printer->thread, NULL);
    pthread_cond_destroy(&printer->changed);
    pthread_mutex_destroy(&printer->lock);
    loop_unwatch(printer->loop, &printer->watch);
    close(printer->wake_fd);
    buf_free(&printer->writer.unwritten);
    free(printer->writer.status);
    fifo_free(&printer->marks);
    free(printer);
}

static struct item *add_item(struct printer *printer, struct item contents)
{
    struct item *item = mem_new(struct item);
    *item = contents;
    STAILQ_INSERT_TAIL(&printer->added.items, item, link);
    printer->added.weight += ITEM_OVERHEAD;
    printer->text = NULL;
    return item;
}

void printer_add_text(struct printer *printer, int fd, struct span text)
{
    if (!printer->text || printer->text->fd != fd || printer->text->label.size >= WRITE_SIZE)
        printer->text = add_item(printer, (struct item){.fd = fd, .form = RENDER_PLAIN});
    buf_add(&printer->text->label, text);
    printer->added.weight += text.size;
}

static bool copy_piece(void *context, struct span piece, struct error *error)
{
    printer_add_text(context, STDOUT_FILENO, piece);
    return true;
}

/* Short output is copied, which costs less than an item for another thread to free. It is one
 * piece, so if it cannot be read, nothing has been copied, and the thread meets the same error. */
void printer_add(struct printer *printer, int fd, enum render_form form, struct span label,
                 struct spool *bytes)
{
    struct error ignored;
    if (fd == STDOUT_FILENO && form == RENDER_PLAIN && !label.size &&
        spool_size(bytes) <= COPIED_MAX && spool_each(bytes, copy_piece, printer, &ignored)) {
        spool_destroy(bytes);
        return;
    }
    struct item *item = add_item(printer, (struct item){.fd = fd,
                                                        .form = form,
                                                        .is_message = fd == STDERR_FILENO && !bytes,
                                                        .bytes = bytes});
    buf_add(&item->label, label);
    printer->added.weight += label.size + spool_size(bytes);
}

uint64_t printer_mark(struct printer *printer)
{
    printer_add(printer, MARK_FD, RENDER_PLAIN, span_of(""), NULL);
    return ++printer->marked;
}

uint64_t printer_delivered(struct printer *printer, bool trusts_reader)
{
    const struct sink *sinks = printer->writer.sinks;
    uint64_t out = sink_delivered(&sinks[0], trusts_reader);
    uint64_t err = sink_delivered(&sinks[1], trusts_reader);
    pthread_mutex_lock(&printer->lock);
    for (; printer->marks.count; printer->delivered++) {
        const struct mark *mark = &fifo_at(&printer->marks, struct mark, 0);
        if (mark->bytes[0] > out || mark->bytes[1] > err)
            break;
        fifo_take_cell(&printer->marks, sizeof *mark);
    }
    pthread_mutex_unlock(&printer->lock);
    return printer->delivered;
}

bool printer_has_file(const struct printer *printer)
{
    return printer->writer.sinks[0].is_file || printer->writer.sinks[1].is_file;
}

bool printer_sync(const struct printer *printer, bool is_first, struct error *error)
{
    return sink_sync(&printer->writer.sinks[0], is_first, error) &&
           sink_sync(&printer->writer.sinks[1], is_first, error);
}

bool printer_check(const struct printer *printer, struct error *error)
{
    return sink_check(&printer->writer.sinks[0], error) &&
           sink_check(&printer->writer.sinks[1], error);
}

void printer_warn(void *printer, const char *text)
{
    AUTO_FREE char *line = diagnostic_line(program_invocation_short_name, text);
    printer_add(printer, STDERR_FILENO, RENDER_PLAIN, span_of(line), NULL);
}

void printer_set_status(struct printer *printer, const char *status)
{
    free(printer->added.status);
    printer->added.status = mem_strdup(status);
    printer->added.weight++;
}

bool printer_is_behind(struct printer *printer, uint64_t bytes)
{
    pthread_mutex_lock(&printer->lock);
    bool behind = printer->unfinished + printer->added.weight > bytes;
    printer->wake_wanted = printer->wake_wanted || behind;
    pthread_mutex_unlock(&printer->lock);
    return behind;
}

bool printer_has_failed(struct printer *printer, int *signal_number, struct error *error)
{
    pthread_mutex_lock(&printer->lock);
    bool failed = printer->failed;
    if (failed)
        *error = printer->failure;
    if (failed && printer->writer.pipe_closed)
        *signal_number = SIGPIPE;
    pthread_mutex_unlock(&printer->lock);
    return failed;
}
