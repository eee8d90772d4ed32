#include "support.h"

#include "base/alloc.h"

#include <stdio.h>

const char *fuzz_file(const uint8_t *data, size_t size)
{
    static const char path[] = "input";
    FILE *out = present(fopen(path, "wb"));
    REQUIRE(fwrite(data, 1, size, out) == size && fclose(out) == 0);
    return path;
}

char *fuzz_text(const uint8_t *data, size_t size)
{
    char *text = xrealloc(xmemdup(data, size), size + 1);
    text[size] = '\0';
    return text;
}
