#include "a2a/mpi/watch.h"

#include <pthread.h>
#include <string.h>

#include "a2a/mpi/notice.h"
#include "base/mem.h"
#include "base/number.h"

enum {
    /* A look costs one small reduction, which is little beside sending this many bytes. */
    LOOK_VOLUME = 16 << 20,
    /* A process sends about this many bytes in the time that one byte of a plan takes to read. A
     * plan is read once as much time has gone into exchanges, so that a communicator that is hardly
     * used does not pay for a large plan. */
    READING_COST = 100,
};

enum news { NEWS_NONE, NEWS_GONE, NEWS_CHANGED };

/* The result of a look. It is reduced by taking the greatest of each member. */
struct look {
    uint64_t news;
    uint64_t cost;       /* the volume that repays reading the file */
    uint64_t unset;      /* 1 more than a rank that has no A2A_PLAN, or 0 */
    uint64_t set;        /* whether any has one */
    uint64_t elapsed_ns; /* in the last call that was timed */
};

static int key = MPI_KEYVAL_INVALID;

static int forget(MPI_Comm comm, int own_key, void *value, void *context)
{
    struct watch *watch = value;
    team_destroy(watch->team);
    free(watch);
    return MPI_SUCCESS;
}

static void create_key(void)
{
    PMPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, forget, &key, NULL);
}

struct watch *watch_of(MPI_Comm comm)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_key);
    struct watch *watch = NULL;
    int found = 0;
    PMPI_Comm_get_attr(comm, key, &watch, &found);
    if (found)
        return watch;
    watch = mem_new(struct watch);
    watch->comm = comm;
    PMPI_Comm_rank(comm, &watch->rank);
    PMPI_Comm_size(comm, &watch->size);
    PMPI_Comm_set_attr(comm, key, watch);
    return watch;
}

static bool is_same_version(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino && a->st_size == b->st_size &&
           a->st_ctim.tv_sec == b->st_ctim.tv_sec && a->st_ctim.tv_nsec == b->st_ctim.tv_nsec;
}

/* What rank 0 finds in its surroundings. */
struct source_file {
    struct stat status;
    bool has_threshold;
    uint64_t threshold;
};

static bool find_file(struct source_file *file, const char *path, struct error *error)
{
    const char *threshold = getenv("A2A_MIN_BLOCK");
    file->has_threshold = threshold && *threshold;
    if (file->has_threshold && !number_parse_size(threshold, &file->threshold, error))
        return error_context(error, "A2A_MIN_BLOCK");
    if (stat(path, &file->status) != 0)
        return error_errno(error, "%s", path);
    return S_ISREG(file->status.st_mode) || error_input(error, "%s is not a regular file", path);
}

static void look_at_file(struct watch *watch, const char *path, struct source_file *file,
                         struct look *look)
{
    struct error error;
    if (!find_file(file, path, &error)) {
        notice_fall_back("%s", error.text);
        look->news = NEWS_GONE;
    } else if (!watch->has_seen || !is_same_version(&watch->seen, &file->status)) {
        look->news = NEWS_CHANGED;
        look->cost = file->has_threshold ? 0 : (uint64_t)file->status.st_size * READING_COST;
    }
}

static void give_up(struct watch *watch, const struct look *look)
{
    watch->next_look = UINT64_MAX;
    if (watch->rank == 0 && look->set)
        notice_fall_back("A2A_PLAN is not set for rank %ju", (uintmax_t)look->unset - 1);
    else if (watch->rank == 0)
        notice_fall_back("A2A_PLAN is not set");
}

static void postpone(struct watch *watch, const char *path, uint64_t cost)
{
    watch->next_look = cost;
    if (watch->rank == 0)
        notice_fall_back("%s will be read once a rank has sent %ju bytes on this communicator",
                         path, (uintmax_t)cost);
}

bool watch_update(struct watch *watch, uint64_t volume, bool would_follow)
{
    watch->volume += volume;
    if (!would_follow && watch->volume < watch->next_look)
        return false;
    const char *path = getenv("A2A_PLAN") ?: "";
    struct look own = {.unset = *path ? 0 : (uint64_t)watch->rank + 1, .set = *path != '\0'};
    own.elapsed_ns = watch->team ? watch->team->durations.elapsed_ns : 0;
    struct look look = {.news = NEWS_GONE};
    struct source_file file = {0};
    if (watch->rank == 0 && *path)
        look_at_file(watch, path, &file, &own);
    PMPI_Allreduce(&own, &look, sizeof look / sizeof look.news, MPI_UINT64_T, MPI_MAX, watch->comm);
    watch->next_look = watch->volume + LOOK_VOLUME;
    if (watch->team)
        durations_record(&watch->team->durations, look.elapsed_ns);
    if (look.news == NEWS_NONE && !look.unset)
        return false;
    team_destroy(watch->team);
    watch->team = NULL;
    watch->has_seen = false;
    if (look.unset && look.news != NEWS_GONE) {
        give_up(watch, &look);
    } else if (look.news == NEWS_CHANGED && watch->volume < look.cost) {
        postpone(watch, path, look.cost);
    } else if (look.news == NEWS_CHANGED) {
        watch->team = team_create(watch->comm, path, file.has_threshold ? &file.threshold : NULL);
        watch->volume = 0;
        watch->next_look = LOOK_VOLUME;
        watch->has_seen = true;
        watch->seen = file.status;
    }
    return true;
}
