#include "falcon/submit/output/printer.h"

#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/file.h"
#include "base/mem.h"
#include "falcon/proto/complaint.h"

enum { WRITE_SIZE = 64 * 1024, ITEM_OVERHEAD = 256 };

#define ERASE_LINE "\033[K"

struct item {
    int fd;
    enum render_form form;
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

/* What only the thread touches. */
struct writer {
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
    pthread_t thread;
    struct writer writer;

    pthread_mutex_t lock; /* for all below */
    pthread_cond_t changed;
    struct batch queued;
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
    char *line = mem_printf("\r%s" ERASE_LINE "\r", writer->status);
    writer->status_shown = file_write_all(STDERR_FILENO, span_of(line));
    free(line);
}

static bool write_out(struct writer *writer, struct error *error)
{
    struct span bytes = buf_span(&writer->unwritten);
    if (!bytes.size)
        return true;
    if (writer->fd == STDERR_FILENO || writer->stdout_shown)
        hide_status(writer);
    writer->unwritten.size = 0;
    writer->line_open[writer->fd == STDERR_FILENO] = bytes.data[bytes.size - 1] != '\n';
    if (file_write_all(writer->fd, bytes))
        return true;
    writer->pipe_closed = errno == EPIPE;
    return error_errno(error, "cannot write to %s",
                       writer->fd == STDOUT_FILENO ? "stdout" : "stderr");
}

static bool write_piece(void *context, struct span piece, struct error *error)
{
    struct writer *writer = context;
    buf_add(&writer->unwritten, piece);
    return writer->unwritten.size < WRITE_SIZE || write_out(writer, error);
}

static bool write_item(struct writer *writer, const struct item *item, struct error *error)
{
    if (item->fd != writer->fd && !write_out(writer, error))
        return false;
    writer->fd = item->fd;
    /* A message of our own starts a line, whatever a task left unfinished. */
    if (item->fd == STDERR_FILENO && !item->bytes) {
        if (!write_out(writer, error))
            return false;
        if (writer->line_open[1])
            buf_add_byte(&writer->unwritten, '\n');
    }
    return render_spool(item->form, buf_span(&item->label), item->bytes, write_piece, writer,
                        error);
}

/* Frees the items, whether or not it is `going` well enough to write them. */
static bool write_batch(struct writer *writer, struct batch *batch, bool going, struct error *error)
{
    for (struct item *item = STAILQ_FIRST(&batch->items), *next = NULL; item; item = next) {
        next = STAILQ_NEXT(item, link);
        going = going && write_item(writer, item, error);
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
        going = write_batch(&printer->writer, &batch, going, &error);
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
    eventfd_t count = 0;
    eventfd_read(printer->wake_fd, &count);
}

struct printer *printer_create(struct loop *loop, struct error *error)
{
    struct printer *printer = mem_new(struct printer);
    printer->loop = loop;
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
    free(printer);
}

void printer_add(struct printer *printer, int fd, enum render_form form, struct span label,
                 struct spool *bytes)
{
    struct item *item = mem_new(struct item);
    *item = (struct item){.fd = fd, .form = form, .bytes = bytes};
    buf_add(&item->label, label);
    STAILQ_INSERT_TAIL(&printer->added.items, item, link);
    printer->added.weight += ITEM_OVERHEAD + label.size + spool_size(bytes);
}

void printer_warn(void *printer, const char *text)
{
    char *line = complaint_line(text);
    printer_add(printer, STDERR_FILENO, RENDER_PLAIN, span_of(line), NULL);
    free(line);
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
