/* Memory allocation. Running out of memory ends the program with a message, so no caller checks. */
#pragma once

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/* These free a local variable when its scope ends, as jansson's json_auto_t does:
 *
 *     AUTO(buf_free) struct buf text = {0};
 *     AUTO_FREE char *name = mem_strdup(path); */
#define AUTO(release) __attribute__((cleanup(release)))
#define AUTO_FREE AUTO(mem_free_pointer)
void mem_free_pointer(const void *variable);

/* Returns what another allocator gave, and ends the program if that is NULL. */
void *mem_check(void *memory) __attribute__((returns_nonnull));

/* Returns zeroed memory. */
void *mem_alloc(size_t count, size_t size) __attribute__((malloc, returns_nonnull));
void *mem_resize(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *mem_strndup(const char *text, size_t size) __attribute__((malloc, returns_nonnull));
char *mem_strdup(const char *text) __attribute__((malloc, returns_nonnull));
char *mem_printf(const char *format, ...)
    __attribute__((malloc, returns_nonnull, format(printf, 1, 2)));

char *mem_vprintf(const char *format, va_list args)
    __attribute__((malloc, returns_nonnull, format(printf, 1, 0)));

/* Makes room for element number `count`, in an array that only ever grew through this call. */
void *mem_grow(void *array, size_t count, size_t size) __attribute__((returns_nonnull));

#define mem_new(type) ((type *)mem_alloc(1, sizeof(type)))
#define mem_array(type, count) ((type *)mem_alloc(count, sizeof(type)))

/* Adds an element to `array`, which holds `count`, and yields a pointer to it. */
#define mem_append(array, count)                                                                   \
    ((array) = mem_grow(array, count, sizeof *(array)), &(array)[(count)++])
