#include "report/upload/contents.h"

#include "base/alloc.h"
#include "base/file.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const struct {
    const char *subfolder, *names, *type;
} parts[] = {
    {"maps/", "*.npy", "application/octet-stream"},   {"", "@(mpi|nccl|verbs)*.png", "image/png"},
    {"", "run-@(topology|routes).txt", "text/plain"}, {"", "index.html", "text/html; charset=utf-8"},
    {"", "findings.json", "application/json"},        {"", "run.json", "application/json"},
};

/* A symbolic link could lead to any file of the user's. */
static bool is_plain_file(const char *folder, const char *name)
{
    char *path = xformat("%s%s", folder, name);
    struct stat status;
    bool plain = lstat(path, &status) == 0 && S_ISREG(status.st_mode);
    free(path);
    return plain;
}

static void add_matches(const char *folder, const char *subfolder, const char *names, Strings *paths)
{
    char *inside = xformat("%s/%s", folder, subfolder);
    struct dirent **entries = NULL;
    int count = scandir(inside, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (fnmatch(names, name, FNM_EXTMATCH) == 0 && is_plain_file(inside, name))
            strings_take(paths, xformat("%s%s", subfolder, name));
        free(entries[i]);
    }
    free(entries);
    free(inside);
}

Strings contents_list(const char *folder)
{
    Strings paths = {0};
    if (file_exists_in(folder, "run.json") || file_exists_in(folder, "findings.json"))
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            add_matches(folder, parts[i].subfolder, parts[i].names, &paths);
    return paths;
}

const char *content_type(const char *path)
{
    const char *slash = strrchr(path, '/');
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (fnmatch(parts[i].names, slash ? slash + 1 : path, FNM_EXTMATCH) == 0)
            return parts[i].type;
    return NULL;
}
