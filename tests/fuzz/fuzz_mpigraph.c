#include "diagnose/diagnose.h"
#include "run/mpigraph_read.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Error error = {""};
    Run *run = mpigraph_read(fuzz_file(data, size), &error);
    REQUIRE(run ? run->map_count > 0 : *error.text != '\0');
    if (run) {
        Findings findings = diagnose(&(Inquiry){run});
        findings_free(&findings);
    }
    run_free(run);
    return 0;
}
