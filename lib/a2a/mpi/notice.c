#include "a2a/mpi/notice.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "base/mem.h"
#include "base/strmap.h"
#include "io/escape.h"

void notice_print(const char *format, ...)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct strmap printed;
    va_list args;
    va_start(args, format);
    AUTO_FREE char *text = mem_vprintf(format, args);
    va_end(args);
    pthread_mutex_lock(&lock);
    uint32_t *seen = strmap_add(&printed, span_of(text), false);
    if (!*seen) {
        escape_in_place(text, strlen(text));
        fprintf(stderr, "liba2a-mpi: %s\n", text);
    }
    *seen = true;
    pthread_mutex_unlock(&lock);
}
