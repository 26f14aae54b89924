#include "ocs/read/mpi.h"

#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "base/mem.h"
#include "base/scan.h"
#include "io/file.h"
#include "ocs/plural.h"
#include "ocs/read/mpi_collectives.h"
#include "ocs/read/mpi_null_sources.h"
#include "ocs/read/mpi_replay.h"
#include "ocs/read/mpi_waits.h"

/* MPI_Reduce_scatter_block takes two bytes of its line for each element. */
enum { PEEK_SIZE = 2 * PATH_MAX, LINE_LENGTH_MAX = 32 << 20 };

/* SimGrid names a rank's file INDEX_files/TIME_rank-N.txt. */
static bool is_index_line(struct span line)
{
    struct span name = span_skip(line, span_search(line, "_files/"));
    name = span_skip(name, span_search(name, "_rank-"));
    uint32_t number = 0;
    return scan_text(&name, "_rank-") && scan_number(&name, UINT32_MAX, &number) &&
           span_is(name, ".txt");
}

bool mpi_recognise(struct input *input)
{
    AUTO(buf_free) struct buf start = {0};
    input_peek_text(input, PEEK_SIZE, &start);
    for (size_t i = 0; i < start.size; i++)
        if (start.data[i] == '\r')
            start.data[i] = '\n';
    struct span rest = buf_span(&start), line;
    scan_text(&rest, "\xef\xbb\xbf");
    while (span_split(&rest, '\n', &line))
        if ((line = scan_trim(line)).size && !source_is_comment(line))
            return mpi_trace_is_action(line) || is_index_line(line);
    return false;
}

static bool is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* The index has the paths as smpirun saw them. The folder beside the index comes first, so that a
 * copy never reads the original's files. Returns NULL if there is no such file. */
static char *find_listed(const char *index, const char *listed)
{
    const char *slash = strrchr(index, '/'), *name = strrchr(listed, '/');
    int length = slash ? (int)(slash + 1 - index) : 0;
    const char *folder = name ? memrchr(listed, '/', (size_t)(name - listed)) : NULL;
    name = name ? name + 1 : listed;
    const struct file_path places[] = {
        file_path("%.*s%s", length, index, folder ? folder + 1 : listed),
        file_path("%s_files/%s", index, name),
        file_path("%.*s%s", *listed == '/' ? 0 : length, index, listed),
        file_path("%.*s%s", length, index, name),
        file_path("%s", listed),
    };
    for (size_t i = 0; i < ARRAY_LENGTH(places); i++)
        if (is_file(places[i].text))
            return mem_strdup(places[i].text);
    return NULL;
}

static bool read_listed(struct builder *builder, struct mpi_trace *trace)
{
    struct source *index = &builder->source;
    struct span line = scan_trim(index->text);
    AUTO_FREE char *listed = mem_strndup(line.data, line.size);
    AUTO_FREE char *path = find_listed(index->name, listed);
    if (!path)
        return source_fail(index,
                           "the rank's file '%.*s' is missing; keep its folder beside the index",
                           SPAN_BRIEF(line));
    if (intern_find(&trace->files, span_of(path)) != INTERN_ABSENT)
        return source_fail(index, "'%.*s' is listed twice", SPAN_BRIEF(line));
    AUTO(source_close) struct source source = {.progress = index->progress};
    uint64_t before = trace->action_count;
    if (!source_open(&source, path, index->error))
        return false;
    lines_set_limit(source.lines, LINE_LENGTH_MAX);
    return mpi_trace_read(trace, &source, BUILDER_FLOWS_MAX) &&
           (trace->action_count > before ||
            source_fail(index, "the rank's file '%.*s' is empty", SPAN_BRIEF(line)));
}

static bool read_files(struct builder *builder, struct mpi_trace *trace)
{
    struct source *source = &builder->source;
    if (!source_next_line(source))
        return !source->failed;
    source_put_back(source);
    struct span first = source->text;
    uint32_t rank = 0;
    bool has_rank = scan_number(&first, UINT32_MAX, &rank) && span_starts_with(first, " ");
    if (mpi_trace_is_action(source->text) || (has_rank && !is_index_line(scan_trim(first))))
        return mpi_trace_read(trace, source, builder->flows_max);
    while (source_next_line(source))
        if (!read_listed(builder, trace))
            return false;
    return !source->failed;
}

bool mpi_read_traffic(struct builder *builder, struct input *input)
{
    struct source *source = &builder->source;
    AUTO(mpi_trace_free) struct mpi_trace trace;
    mpi_trace_init(&trace, source->error);
    source_start(source, input, source->error);
    lines_set_limit(source->lines, LINE_LENGTH_MAX);
    if (!builder_set_kind(builder, READ_MPI) || !read_files(builder, &trace) ||
        !mpi_trace_finish(&trace) || !mpi_null_sources_resolve(&trace) ||
        !mpi_collectives_check(&trace))
        return false;
    source->line = 0;
    for (uint32_t rank = 0; rank < trace.rank_count; rank++)
        if (!mpi_waits_pair(&trace, rank))
            return false;
    builder->flows_max = BUILDER_FLOWS_MAX; /* the input has ended */
    if (trace.rank_count && !mpi_replay(&trace, builder))
        return false;
    if (trace.assumed_count && trace.rank_count > 1)
        source_warn(source,
                    "took %" PRIu64 " collective%s to be among all %u ranks, as SimGrid writes no "
                    "communicators; if the program splits them, see ocs-mpi(7)",
                    trace.assumed_count, plural(trace.assumed_count), trace.rank_count);
    return true;
}
