/* Shared libraries that are loaded only when wanted, so that one binary starts where they are absent. */
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef struct {
    const char *name;
    size_t offset; /* of its pointer in the caller's table */
    bool optional; /* left NULL where the library lacks it */
} Symbol;

/* For lists of functions: a table's field, typed from the library's own header, and its Symbol. */
#define LIBRARY_FIELD(function) __typeof__(function) *(function);
#define LIBRARY_SYMBOL(Table, function) {#function, offsetof(Table, function)},

/* Fills `table` with the functions' addresses. The library stays loaded. */
bool library_load(const char *file, const Symbol *symbols, size_t count, void *table, Error *error);
