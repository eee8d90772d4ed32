#include "host/sysfs.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/units.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST_ATTRIBUTE = 65536 };

SysfsLine sysfs_line(const char *folder, const char *name)
{
    SysfsLine line = {""};
    size_t length;
    char *path = xformat("%s/%s", folder, name);
    char *text = file_read(path, LARGEST_ATTRIBUTE, &length, &(Error){0});
    free(path);
    if (!text)
        return line;
    /* ASCII alone, as a line that is cut to fit must still be valid UTF-8. */
    size_t kept = strcspn(text, "\n");
    text[kept < sizeof line.text ? kept : sizeof line.text - 1] = '\0';
    const char *trimmed = text_trim(text);
    for (size_t i = 0; trimmed[i]; i++)
        line.text[i] = (char)(trimmed[i] >= ' ' && trimmed[i] <= '~' ? trimmed[i] : '?');
    free(text);
    return line;
}

bool sysfs_number(const char *folder, const char *name, uint64_t *value)
{
    return parse_count(sysfs_line(folder, name).text, value, &(Error){0});
}

Strings sysfs_list(const char *folder, const char *name)
{
    Strings names = {0};
    struct dirent **entries = NULL;
    char *path = xformat("%s/%s", folder, name);
    int count = scandir(path, &entries, NULL, versionsort);
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.')
            strings_add(&names, entries[i]->d_name);
        free(entries[i]);
    }
    free((void *)entries);
    free(path);
    return names;
}
