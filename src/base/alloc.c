#include "base/alloc.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *present(void *memory)
{
    if (!memory) {
        fputs("fabricmap: out of memory\n", stderr);
        exit(EXIT_COULD_NOT_RUN);
    }
    return memory;
}

void *xcalloc(size_t count, size_t size)
{
    return present(calloc(count ? count : 1, size ? size : 1));
}

void *xrealloc(void *memory, size_t bytes)
{
    return present(realloc(memory, bytes ? bytes : 1));
}

void *xmemdup(const void *memory, size_t bytes)
{
    void *copy = xrealloc(NULL, bytes);
    return bytes ? memcpy(copy, memory, bytes) : copy;
}

char *xstrdup(const char *text)
{
    return present(strdup(text));
}

char *xformat(const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return present(length < 0 ? NULL : text);
}

void *array_grow(void *items, size_t count, size_t size)
{
    /* The capacity is the next power of two, so it need not be stored. */
    if ((count & (count - 1)) == 0)
        items = xrealloc(items, (count ? 2 * count : 1) * size);
    memset((char *)items + count * size, 0, size);
    return items;
}
