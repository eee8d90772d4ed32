/* What depends on the processor: the clock, and the bytes of a run. tests/portability.sh runs this on others.
 */
#include "unit.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "base/file.h"
#include "run/folder.h"
#include "run/manifest.h"

#include <unistd.h>

/* test_base.c checks its rate. */
TEST(the_clock_uses_the_processors_counter)
{
#if defined(__aarch64__) || defined(__powerpc64__)
    /* A busy machine may spoil a calibration, and the clock then rightly does without the counter. */
    for (int tries = 0; strcmp(clock_calibrate().source, "clock_gettime") == 0; tries++)
        assert_true(tries < 50);
#else
    skip(); /* x86 has a steady counter only where its hypervisor says so */
#endif
}

static Run *run_of_two_hosts(void)
{
    Run *run = run_new();
    for (size_t host = 0; host < 2; host++) {
        run_add_host(run, host ? "n\xc5\x93ud" : "n0");
        run_add_endpoint(run, &(Endpoint){.host = host, .gpu = NO_GPU, .guid = UINT64_C(0xfedcba9876543210)});
    }
    run_name_endpoints(run);
    run_add_map(run, &(Map){"mpi", "", {PATTERN_SHIFT, 2}, UINT64_C(1) << 33, 30, (size_t[]){0, 1}});
    assert_true(map_allocate(run->maps, &(Error){0}));
    map_set_cell(run->maps, 0, 1, (Cell){STATUS_OK, 25e9F, 0, 1e-6F});
    map_set_cell(run->maps, 1, 0, (Cell){STATUS_TIMEOUT, NAN, NAN, NAN});
    return run;
}

TEST(a_run_has_the_same_bytes_everywhere)
{
    char folder[] = P_tmpdir "/run-XXXXXX";
    Run *run = run_of_two_hosts();
    Error error;
    free(folder_create(mkdtemp(folder), &error));
    assert_true(folder_save(run, folder, &error));

    Run *again = folder_open(folder, &error);
    assert_string_equal(again->hosts[1].name, "n\xc5\x93ud");
    assert_true(again->endpoints[1].guid == run->endpoints[1].guid && again->maps->size == run->maps->size);
    assert_int_equal(again->endpoints[1].gpu, NO_GPU);
    assert_true(map_bandwidth(again->maps, 0, 1) == 25e9F);
    assert_int_equal(map_status(again->maps, 1, 0), STATUS_TIMEOUT);

    assert_int_equal(chdir(folder), 0);
    for (MatrixKind kind = 0; kind < MATRIX_COUNT; kind++) {
        size_t length;
        char *name = manifest_matrix_path(run, 0, kind), *bytes = file_read(name, 4096, &length, &error);
        assert_memory_equal(bytes, "\x93NUMPY", 6);
        if (kind == MATRIX_BANDWIDTH) {
            assert_contains(bytes + 10, "'<f4'");
            assert_memory_equal(bytes + length - 3 * sizeof(float), "\xb7\x43\xba\x50", 4);
        }
        remove(name);
        free(name);
        free(bytes);
    }
    assert_int_equal(remove("maps") | remove("run.json") | remove(folder), 0);
    run_free(again);
    run_free(run);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_clock_uses_the_processors_counter),
        cmocka_unit_test(a_run_has_the_same_bytes_everywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
