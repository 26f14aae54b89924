#include "base/mem.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/program.h"

static void *checked(void *memory)
{
    if (!memory) {
        program_warn("out of memory");
        _exit(STATUS_SURROUNDINGS);
    }
    return memory;
}

void *mem_alloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *mem_resize(void *memory, size_t count, size_t size)
{
    return checked(reallocarray(memory, count ? count : 1, size));
}

void *mem_grow(void *array, size_t count, size_t size)
{
    bool full = (count & (count - 1)) == 0;
    return full ? mem_resize(array, 2 * count, size) : array;
}

char *mem_strndup(const char *text, size_t size)
{
    return checked(strndup(size ? text : "", size));
}

char *mem_strdup(const char *text)
{
    return checked(strdup(text));
}

char *mem_printf(const char *format, ...)
{
    char *text = NULL;
    va_list args;
    va_start(args, format);
    int size = vasprintf(&text, format, args);
    va_end(args);
    return checked(size < 0 ? NULL : text);
}
