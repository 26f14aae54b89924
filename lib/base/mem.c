#include "base/mem.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#include "base/fatal.h"

void *mem_check(void *memory)
{
    if (!memory)
        fatal_exit("out of memory");
    return memory;
}

void mem_free_pointer(const void *variable)
{
    free(*(void *const *)variable);
}

void *mem_alloc(size_t count, size_t size)
{
    return mem_check(calloc(count ? count : 1, size));
}

void *mem_resize(void *memory, size_t count, size_t size)
{
    return mem_check(reallocarray(memory, count ? count : 1, size));
}

void *mem_grow(void *array, size_t count, size_t size)
{
    bool full = (count & (count - 1)) == 0;
    return full ? mem_resize(array, 2 * count, size) : array;
}

char *mem_strndup(const char *text, size_t size)
{
    return mem_check(strndup(size ? text : "", size));
}

char *mem_strdup(const char *text)
{
    return mem_check(strdup(text));
}

char *mem_vprintf(const char *format, va_list args)
{
    char *text = NULL;
    return mem_check(vasprintf(&text, format, args) < 0 ? NULL : text);
}

char *mem_printf(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = mem_vprintf(format, args);
    va_end(args);
    return text;
}
