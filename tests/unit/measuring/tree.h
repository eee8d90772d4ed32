/* A tree like sysfs, made anew for each test. */
#pragma once

#include "../unit.h"

#include "base/alloc.h"
#include "base/file.h"

#include <ftw.h>

static char *root;

static char *place_for(const char *name)
{
    char *path = xformat("%s/%s", root, name),
         *folder = xformat("%.*s", (int)(strrchr(path, '/') - path), path);
    assert_true(file_make_folder(folder, &(Error){0}));
    free(folder);
    return path;
}

static void put_bytes(const char *name, const void *bytes, size_t count)
{
    char *path = place_for(name);
    FILE *out = fopen(path, "w");
    assert_int_equal(fwrite(bytes, 1, count, out), count);
    fclose(out);
    free(path);
}

static void put(const char *name, const char *line)
{
    char *text = xformat("%s\n", line);
    put_bytes(name, text, strlen(text));
    free(text);
}

static void make_root(void)
{
    root = mkdtemp(xformat("%s/sysfs-XXXXXX", P_tmpdir));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *where)
{
    (void)status, (void)type, (void)where;
    return remove(path);
}

static int tear_down(void **state __attribute__((unused)))
{
    int result = nftw(root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    free(root);
    return result;
}
