#include "base/hostlist.h"
#include "support.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *list = fuzz_text(data, size);
    Strings hosts = {0};
    hostlist_expand(list, &hosts, &(Error){""});
    REQUIRE(hosts.count <= HOSTLIST_MOST_HOSTS);
    for (size_t i = 0; i < hosts.count; i++)
        REQUIRE(strlen(hosts.items[i]) <= HOSTLIST_LONGEST_NAME && !strpbrk(hosts.items[i], "[]"));
    strings_free(&hosts);
    free(list);
    return 0;
}
