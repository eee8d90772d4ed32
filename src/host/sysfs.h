/* Reading sysfs, where any file may be absent or refuse to be read: that is never an error. */
#pragma once

#include "base/text.h"

#include <stdint.h>

/* Where a real node has it. Readers take the root as a parameter, so that tests can give a tree. */
#define SYSFS "/sys"

/* Returned by value, so that `sysfs_line(...).text` can stand in an argument list. */
typedef struct {
    char text[96];
} SysfsLine;

/* The first line of folder/name, trimmed and printable, or "". */
SysfsLine sysfs_line(const char *folder, const char *name);

/* False unless the file holds a decimal number with no sign. */
bool sysfs_number(const char *folder, const char *name, uint64_t *value);

/* The entries of folder/name in natural order: mlx5_2 before mlx5_10. */
Strings sysfs_list(const char *folder, const char *name);
