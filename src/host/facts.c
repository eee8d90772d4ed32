#include "host/facts.h"

#include <sys/utsname.h>

json_t *facts_collect(int slot)
{
    struct utsname system;
    if (slot != 0 || uname(&system) != 0)
        return json_object();
    return json_pack("{ss ss}", "kernel", system.release, "architecture", system.machine);
}
