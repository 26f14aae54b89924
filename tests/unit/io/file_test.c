/* Closing descriptors and syncing directories, with system calls that fail by a seccomp filter. */
#include "support/test.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "io/file.h"

enum { CLOSE_RANGE = 436, FIRST = 10, DESCRIPTORS = 600 };

/* Makes a system call fail in this process from now on. */
static bool refuse(unsigned call, unsigned errnum)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | errnum),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {ARRAY_LENGTH(steps), steps};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0;
}

static void assert_in_child(bool (*check)(void))
{
    int status = 0;
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0)
        _exit(!check());
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

/* The soft limit is lowered first, so most descriptors lie above it. */
static bool closes_all(rlim_t soft_limit)
{
    struct rlimit limit;
    for (int fd = STDERR_FILENO + 1; fd < DESCRIPTORS; fd++)
        if (dup2(STDERR_FILENO, fd) < 0)
            return false;
    close(FIRST + 1);
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){soft_limit, limit.rlim_max});
    file_close_from(FIRST);
    for (int fd = STDERR_FILENO; fd < DESCRIPTORS; fd++)
        if ((fcntl(fd, F_GETFD) >= 0) != (fd < FIRST))
            return false;
    return true;
}

static bool closes_as_usual(void)
{
    return closes_all(20);
}

static bool closes_on_an_old_kernel(void)
{
    return refuse(CLOSE_RANGE, ENOSYS) && closes_all(20);
}

static bool closes_without_proc(void)
{
    return refuse(CLOSE_RANGE, EPERM) && refuse(SYS_openat, ENOENT) && closes_all(20);
}

static bool closes_without_a_listing(void)
{
    return refuse(CLOSE_RANGE, EPERM) && refuse(SYS_getdents64, EIO) && closes_all(20);
}

static bool closes_with_no_descriptor_to_spare(void)
{
    return refuse(CLOSE_RANGE, EPERM) && closes_all(FIRST);
}

TEST(descriptors_are_closed_whatever_the_kernel_refuses)
{
    assert_in_child(closes_as_usual);
    assert_in_child(closes_on_an_old_kernel);
    assert_in_child(closes_without_proc);
    assert_in_child(closes_without_a_listing);
    assert_in_child(closes_with_no_descriptor_to_spare);
}

TEST(the_directory_of_any_form_of_path_is_synced)
{
    const char *paths[] = {"name", "./name", "/name", "/", "/tmp/name", "/tmp/absent//"};
    for (size_t i = 0; i < ARRAY_LENGTH(paths); i++)
        assert_true(file_sync_directory_of(paths[i]));
    assert_false(file_sync_directory_of("/tmp/no such directory/name"));
    assert_int_equal(errno, ENOENT);
}

static bool passes_over_a_file_system_without_the_call(void)
{
    return refuse(SYS_fsync, EINVAL) && file_sync_directory_of("/tmp/name");
}

static bool reports_a_failing_disk(void)
{
    struct error error;
    char path[] = "/tmp/falcon-file.XXXXXX";
    bool reported = mkdtemp(path) && rmdir(path) == 0 && refuse(SYS_fsync, EIO) &&
                    !file_sync_directory_of(path) && errno == EIO &&
                    !file_make_directory(path, 0700, &error);
    rmdir(path);
    return reported;
}

TEST(only_a_real_failure_to_sync_is_an_error)
{
    assert_in_child(passes_over_a_file_system_without_the_call);
    assert_in_child(reports_a_failing_disk);
}

RUN_TESTS(cmocka_unit_test(descriptors_are_closed_whatever_the_kernel_refuses),
          cmocka_unit_test(the_directory_of_any_form_of_path_is_synced),
          cmocka_unit_test(only_a_real_failure_to_sync_is_an_error))
