/* A warm worker in C that uses frames: it answers each value with its bytes in reverse order.
 *
 *     cc -O2 examples/worker.c -o worker
 *     falcon-submit --worker=framed -k -- ./worker ::: $'two\nlines' ''
 *
 * A task is the line "SIZE" and so many bytes. Its answer is the line "STATUS SIZE" and so many
 * bytes. A status other than 0 fails the task, and the worker goes on with the next. */
#include <stdio.h>
#include <stdlib.h>

static char value[16 << 20];

static void answer(int status, const char *bytes, size_t size)
{
    printf("%d %zu\n", status, size);
    fwrite(bytes, 1, size, stdout);
    fflush(stdout);
}

int main(void)
{
    static const char complaint[] = "there is nothing to reverse\n";
    for (char head[32]; fgets(head, sizeof head, stdin);) {
        size_t size = strtoul(head, NULL, 10);
        if (size > sizeof value || fread(value, 1, size, stdin) != size) {
            fputs("this is no frame; use --worker=framed\n", stderr);
            return 1;
        }
        for (size_t i = 0; i < size / 2; i++) {
            char byte = value[i];
            value[i] = value[size - 1 - i];
            value[size - 1 - i] = byte;
        }
        if (size)
            answer(0, value, size);
        else
            answer(1, complaint, sizeof complaint - 1);
    }
    return 0;
}
