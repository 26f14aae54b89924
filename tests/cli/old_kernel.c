/* old_kernel COMMAND...: runs a command, and all that it starts, without the system calls, flags
 * and socket options that came after Linux 4.18, the kernel of RHEL 8. Exits with 77 if seccomp is
 * not available. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <netinet/in.h>
#include <stddef.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Numbers are used, since old headers lack the names. On every architecture the calls from Linux
 * 5.1 on are numbered from 424: pidfd_send_signal, pidfd_open, clone3, close_range, openat2,
 * faccessat2, epoll_pwait2 and the rest. */
enum { FIRST_NEW_CALL = 424, FLAG_CLONE_PIDFD = 0x1000, ID_TYPE_PIDFD = 3 };

static const struct {
    unsigned level;
    unsigned first_new;
} socket_options[] = {
    {SOL_SOCKET, 61},   /* SO_TXTIME */
    {IPPROTO_IP, 51},   /* IP_LOCAL_PORT_RANGE */
    {IPPROTO_TCP, 37},  /* TCP_TX_DELAY */
    {IPPROTO_UDP, 104}, /* UDP_GRO */
};

/* Of an argument, a filter loads the low half. */
#define ARGUMENT(n)                                                                                \
    (offsetof(struct seccomp_data, args[n]) + (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 4 : 0))
#define LOAD(offset) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset)
#define SKIP_UNLESS(test, value, count) BPF_JUMP(BPF_JMP | (test) | BPF_K, value, 0, count)
#define RETURN(action) BPF_STMT(BPF_RET | BPF_K, action)

struct condition {
    unsigned offset;
    unsigned short test;
    unsigned value;
};

/* Adds a filter that takes `action` if all three conditions hold. */
static void add_rule(struct condition a, struct condition b, struct condition c, unsigned action)
{
    struct sock_filter code[] = {
        LOAD(a.offset), SKIP_UNLESS(a.test, a.value, 5),
        LOAD(b.offset), SKIP_UNLESS(b.test, b.value, 3),
        LOAD(c.offset), SKIP_UNLESS(c.test, c.value, 1),
        RETURN(action), RETURN(SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof code / sizeof *code, code};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) < 0) {
        perror("old_kernel: seccomp");
        _exit(77);
    }
}

static struct condition call(unsigned short test, unsigned number)
{
    return (struct condition){offsetof(struct seccomp_data, nr), test, number};
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: old_kernel COMMAND...\n", stderr);
        return 2;
    }
    struct condition always = call(BPF_JGE, 0);
    add_rule(call(BPF_JGE, FIRST_NEW_CALL), always, always, SECCOMP_RET_ERRNO | ENOSYS);
    add_rule(call(BPF_JEQ, SYS_waitid), (struct condition){ARGUMENT(0), BPF_JEQ, ID_TYPE_PIDFD},
             always, SECCOMP_RET_ERRNO | EINVAL);
    /* Linux 4.18 ignores this flag. A filter cannot clear it, so it kills the caller: a program
     * that passes the flag there would go on without its descriptor. */
    add_rule(call(BPF_JEQ, SYS_clone), (struct condition){ARGUMENT(0), BPF_JSET, FLAG_CLONE_PIDFD},
             always, SECCOMP_RET_TRAP);
    for (size_t i = 0; i < sizeof socket_options / sizeof *socket_options; i++) {
        struct condition level = {ARGUMENT(1), BPF_JEQ, socket_options[i].level};
        struct condition name = {ARGUMENT(2), BPF_JGE, socket_options[i].first_new};
        add_rule(call(BPF_JEQ, SYS_setsockopt), level, name, SECCOMP_RET_ERRNO | ENOPROTOOPT);
        add_rule(call(BPF_JEQ, SYS_getsockopt), level, name, SECCOMP_RET_ERRNO | ENOPROTOOPT);
    }
    execvp(argv[1], argv + 1);
    perror(argv[1]);
    return 127;
}
