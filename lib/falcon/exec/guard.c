#include "falcon/exec/guard.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

/* Process-wide by nature. */
static struct {
    struct tree_root *roots; /* shared; a free one has the next as its group, negated, or 0 */
    size_t used;
    size_t free; /* plus 1 */
    pid_t pid;
    int line; /* the guard sees it close */
} guard = {.line = -1};

/* Whatever is aimed at the executor, by name or by group, must miss. */
static void stand_apart(void)
{
    static const char name[] = "falcon-guard";
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setpgid(0, 0);
    prctl(PR_SET_NAME, name);
    size_t room = strlen(program_invocation_name);
    memset(program_invocation_name, 0, room);
    memcpy(program_invocation_name, name, room < sizeof name ? room : sizeof name);
}

static _Noreturn void keep_watch(int line, size_t capacity)
{
    stand_apart();
    dup2(line, STDIN_FILENO);
    close_range(STDOUT_FILENO, UINT_MAX, 0);
    char byte = 0;
    while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR) {
    }
    for (size_t i = 0; i < capacity; i++) {
        struct tree tree = {.root = guard.roots[i]};
        if (tree.root.group > 1)
            tree_signal(&tree, SIGKILL);
        tree_free(&tree);
    }
    _exit(0);
}

bool guard_start(size_t capacity, struct error *error)
{
    int ends[2];
    guard.roots = mmap(NULL, capacity * sizeof *guard.roots, PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (guard.roots == MAP_FAILED || pipe2(ends, O_CLOEXEC) < 0 || (guard.pid = fork()) < 0)
        return error_errno(error, "cannot start the process that guards the tasks");
    if (guard.pid == 0)
        keep_watch(ends[0], capacity);
    close(ends[0]);
    guard.line = ends[1];
    return true;
}

void guard_stop(void)
{
    file_close(&guard.line);
    if (guard.pid > 0)
        waitpid(guard.pid, NULL, 0);
}

size_t guard_watch(struct tree_root root)
{
    size_t place = guard.free ? guard.free - 1 : guard.used++;
    guard.free = (size_t)-guard.roots[place].group;
    guard.roots[place] = root;
    return place;
}

void guard_forget(size_t place)
{
    guard.roots[place].group = -(pid_t)guard.free;
    guard.free = place + 1;
}
