/* Each line is "host address pattern". */
#include "base/alloc.h"
#include "support.h"
#include "topology/slurm_address.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    SlurmAddress *addresses = NULL;
    size_t count = 0;
    for (char *rest = text; rest;) {
        char *line = strsep(&rest, "\n");
        SlurmAddress *slurm = APPEND(addresses, count);
        slurm->host = strsep(&line, " ");
        slurm->address = strsep(&line, " ");
        slurm->pattern = line;
    }
    topology_free(slurm_addresses_read(addresses, count));
    free(addresses);
    free(text);
    return 0;
}
