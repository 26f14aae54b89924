#include "switch/engine/dpdk/swx_memory.h"

#include <dlfcn.h>
#include <pthread.h>
#include <rte_malloc.h>
#include <sys/mman.h>

#include "net/dpdk_module.h"

#define DPDK_OWN(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

enum {
    MEMORY_MAX = 512 << 20, /* for the running program and the one being loaded, with a margin */
    HEADER_SIZE = 4096,     /* a block starts with its size, and this keeps the rest aligned */
};

/* The thread that has turned this on, or 0. A thread-local flag would be a tiny block of dynamic
 * TLS, whose bounds the LeakSanitizer of GCC 12 misreads, and it then crashes at exit. */
static _Atomic pthread_t user;
static size_t allocated;

void swx_memory_use(bool on)
{
    user = on ? pthread_self() : 0;
}

DPDK_MODULE_EXPORT void *rte_zmalloc_socket(const char *type, size_t size, unsigned align,
                                            int socket)
{
    if (!pthread_equal(user, pthread_self()))
        return DPDK_OWN(rte_zmalloc_socket)(type, size, align, socket);
    if (size > MEMORY_MAX - allocated)
        return NULL;
    size_t *block =
        mmap(NULL, HEADER_SIZE + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED)
        return NULL;
    allocated += *block = size;
    return (char *)block + HEADER_SIZE;
}

DPDK_MODULE_EXPORT void rte_free(void *ptr)
{
    if (!pthread_equal(user, pthread_self())) {
        DPDK_OWN(rte_free)(ptr);
    } else if (ptr) {
        size_t *block = (size_t *)ptr - HEADER_SIZE / sizeof(size_t);
        allocated -= *block;
        munmap(block, HEADER_SIZE + *block);
    }
}
