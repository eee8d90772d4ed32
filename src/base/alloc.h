/* Allocation for everything small. It ends the program when memory is gone; matrices and message buffers,
 * which can really be too large, are allocated where the failure can be explained. */
#pragma once

#include "base/error.h"

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define NEVER_NULL __attribute__((returns_nonnull))

/* For what a library has allocated. */
void *present(void *memory) NEVER_NULL;
void *xcalloc(size_t count, size_t size) NEVER_NULL;
void *xrealloc(void *memory, size_t bytes) NEVER_NULL;
void *xmemdup(const void *memory, size_t bytes) NEVER_NULL;
char *xstrdup(const char *text) NEVER_NULL;
char *xformat(const char *format, ...) PRINTF_LIKE(1) NEVER_NULL;

/* Makes room for element `count` of an array that has only ever grown through this function. */
void *array_grow(void *items, size_t count, size_t size) NEVER_NULL;

/* Adds a zeroed element to `items`, counts it, and gives its address. */
#define APPEND(items, count) ((items) = array_grow(items, count, sizeof *(items)), &(items)[(count)++])
