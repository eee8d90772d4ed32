/* Eight hosts with two ports each, whose facts are changed one at a time. */
#include "unit.h"

#include "base/alloc.h"
#include "diagnose/evidence/evidence.h"

enum { HOSTS = 8, MPI_MAP = 0, FIRST_RAIL = 1, SECOND_RAIL = 2 };

#define PORT                                                                                                 \
    "{'state':'active','link_layer':'InfiniBand','data_rate':25e9,'width':4,'speed':'HDR','board':'B1',"     \
    "'firmware':'20.1','numa_node':0,'counters':{'congestion':{'port_xmit_wait':5000}},"                     \
    "'pcie':{'address':'0000:3b:00.0','speed':16,'width':16,'max_speed':16,'max_width':16}}"
#define SECOND(facts) "{'ports':{'mlx5_1:1':" facts "}}"
#define SYMBOL_ERRORS "{'counters':{'errors':{'symbol_error':120}}}"

static Run *run;
static Findings findings;

static void change(size_t host, const char *facts)
{
    json_t *json = json_from_quoted(facts);
    assert_int_equal(json_object_update_recursive(run->hosts[host].facts, json), 0);
    json_decref(json);
}

static void add_map(char *layer, char *port)
{
    size_t members[HOSTS];
    for (size_t host = 0; host < HOSTS; host++)
        members[host] = run_add_endpoint(run, &(Endpoint){.host = host, .port = port, .gpu = NO_GPU});
    size_t index = run_add_map(run, &(Map){layer, port, {PATTERN_SHIFT, HOSTS}, 1 << 20, 30, members});
    assert_true(map_allocate(&run->maps[index], &(Error){0}));
}

static int set_up(void **state __attribute__((unused)))
{
    run = run_new();
    for (size_t host = 0; host < HOSTS; host++) {
        run_add_host(run, (char[]){'n', (char)('0' + host), 0});
        change(host, "{'triad':15e9,'ranks':{'0':{'numa_nodes':[0]}},'mpi_traffic':{'mlx5_1:1':{'sent':1e9}},"
                     "'locked_memory':'unlimited','ports':{'mlx5_0:1':" PORT ",'mlx5_1:1':" PORT "}}");
    }
    add_map("mpi", "");
    add_map("verbs", "mlx5_0:1");
    add_map("verbs", "mlx5_1:1");
    return 0;
}

static int tear_down(void **state __attribute__((unused)))
{
    findings_free(&findings);
    run_free(run);
    return 0;
}

/* As the earlier steps of the diagnosis would. */
static void found(Problem problem, size_t map, size_t host, double rate)
{
    Finding finding = {KIND_ENDPOINT,
                       .problem = problem,
                       .direction = DIRECTION_BOTH,
                       .ratio = 0.5,
                       .summary = xstrdup("Slow"),
                       .evidence = xstrdup("Measured."),
                       .action = xstrdup("The first advice.")};
    *APPEND(finding.parts.items, finding.parts.count) =
        endpoint_part(run, map_endpoint(run, &run->maps[map], host));
    finding_mark_member(&finding, map, host);
    map_set_cell(&run->maps[map], host, (host + 1) % HOSTS, (Cell){STATUS_OK, (float)rate});
    findings_add(&findings, finding);
}

static const Finding *the_finding(PartKind kind, const char *part, Problem problem)
{
    evidence_explain(run, &findings);
    assert_int_equal(findings.count, 1);
    assert_int_equal(findings.items->kind, kind);
    assert_string_equal(findings.items->parts.items[0], part);
    assert_int_equal(findings.items->problem, problem);
    return findings.items;
}

static const char *note(const char *kind)
{
    for (size_t i = 0; i < findings.note_count; i++)
        if (strcmp(findings.notes[i].kind, kind) == 0)
            return findings.notes[i].text;
    return "";
}

static const char *only_a_note(const char *kind)
{
    evidence_explain(run, &findings);
    assert_int_equal(findings.count, 0);
    return note(kind);
}

TEST(a_healthy_cluster_has_only_the_note_on_its_traffic)
{
    assert_string_equal(only_a_note("mpi-traffic"),
                        "On n0, n1, n2, n3 and 4 more, the MPI layer's traffic went over mlx5_1:1.");
    assert_int_equal(findings.note_count, 1);
}

TEST(errors_say_cable_and_name_the_port_that_mpi_used)
{
    change(3, SECOND(SYMBOL_ERRORS));
    found(PROBLEM_SLOW, MPI_MAP, 3, 12e9);
    found(PROBLEM_SLOW, SECOND_RAIL, 3, 12e9);
    const Finding *finding = the_finding(KIND_ENDPOINT, "n3/mlx5_1:1", PROBLEM_SLOW);
    assert_contains(finding->evidence, "symbol_error +120");
    assert_contains(finding->action, "reseat the cable");
}

TEST(errors_on_another_port_are_a_fault_of_their_own)
{
    change(3, "{'ports':{'mlx5_0:1':" SYMBOL_ERRORS "}}");
    found(PROBLEM_SLOW, MPI_MAP, 3, 12e9);
    evidence_explain(run, &findings);
    assert_int_equal(findings.count, 2);
    assert_string_equal(findings.items[0].parts.items[0], "n3");
    assert_string_equal(findings.items[0].action, "The first advice.");
    assert_string_equal(findings.items[1].parts.items[0], "n3/mlx5_0:1");
    assert_int_equal(findings.items[1].problem, PROBLEM_ERRORS);
}

TEST(a_narrow_link_says_cable)
{
    change(3, SECOND("{'width':2,'data_rate':12.5e9}"));
    found(PROBLEM_SLOW, SECOND_RAIL, 3, 12e9);
    const Finding *finding = the_finding(KIND_ENDPOINT, "n3/mlx5_1:1", PROBLEM_SLOW);
    assert_string_equal(finding->summary, "Slow: its link is narrow");
    assert_contains(finding->evidence, "2X HDR");
    assert_contains(finding->action, "cable");
}

TEST(a_lone_narrow_link_needs_no_measurement)
{
    change(3, SECOND("{'width':1,'data_rate':6.25e9}"));
    assert_near(the_finding(KIND_ENDPOINT, "n3/mlx5_1:1", PROBLEM_SLOW)->ratio, 0.25, 1e-9);
}

TEST(many_narrow_links_or_another_model_are_a_design)
{
    for (size_t host = 0; host < 3; host++)
        change(host, SECOND("{'width':2,'data_rate':12.5e9}"));
    change(7, "{'ports':{'mlx5_0:1':{'board':'OLD','data_rate':12.5e9,'firmware':'16.1'}}}");
    assert_contains(only_a_note("link"), "On n0/mlx5_1:1, n1/mlx5_1:1, n2/mlx5_1:1, the link");
    assert_string_equal(note("firmware"), "");
}

TEST(a_narrow_pcie_link_says_reseat_the_adapter)
{
    change(3, SECOND("{'pcie':{'width':8}}"));
    found(PROBLEM_SLOW, SECOND_RAIL, 3, 12e9);
    const Finding *finding = the_finding(KIND_ENDPOINT, "n3/mlx5_1:1", PROBLEM_SLOW);
    assert_contains(finding->evidence, "x8 at 16 GT/s, enough for 14.1 GB/s");
    assert_string_equal(finding->action, "Reseat the adapter of mlx5_1:1 in its slot.");
}

TEST(a_narrow_slot_says_host)
{
    change(3, SECOND("{'pcie':{'width':8,'slot_width':8,'slot_speed':16}}"));
    found(PROBLEM_SLOW, SECOND_RAIL, 3, 12e9);
    assert_contains(the_finding(KIND_HOST, "n3", PROBLEM_SLOW)->action, "move the adapter");
}

TEST(a_narrow_link_above_two_adapters_is_one_fault)
{
#define ABOVE "{'pcie':{'upstream_width':8,'upstream_speed':16}}"
    change(3, "{'ports':{'mlx5_0:1':" ABOVE ",'mlx5_1:1':" ABOVE "}}");
    found(PROBLEM_SLOW, FIRST_RAIL, 3, 12e9);
    found(PROBLEM_SLOW, SECOND_RAIL, 3, 12e9);
    assert_contains(the_finding(KIND_HOST, "n3", PROBLEM_SLOW)->action, "riser");
}

TEST(pcie_that_limits_every_host_is_a_note)
{
    for (size_t host = 0; host < HOSTS; host++)
        change(host, SECOND("{'data_rate':50e9}"));
    assert_contains(only_a_note("pcie"), "28.2 GB/s, which is too little for the link");
}

TEST(far_placement_says_host)
{
    change(3, "{'ranks':{'0':{'numa_nodes':[1]}}}");
    found(PROBLEM_SLOW, MPI_MAP, 3, 12e9);
    assert_contains(the_finding(KIND_HOST, "n3", PROBLEM_SLOW)->action, "NUMA node 0");
}

TEST(placement_that_all_share_explains_nothing)
{
    for (size_t host = 0; host < HOSTS; host++)
        change(host, "{'ranks':{'0':{'numa_nodes':[1]}}}");
    found(PROBLEM_SLOW, MPI_MAP, 3, 12e9);
    the_finding(KIND_ENDPOINT, "n3", PROBLEM_SLOW);
}

TEST(slow_memory_says_host_once)
{
    change(3, "{'triad':6e9}");
    for (size_t map = 0; map < run->map_count; map++)
        found(PROBLEM_SLOW, map, 3, 12e9);
    assert_contains(the_finding(KIND_HOST, "n3", PROBLEM_SLOW)->action, "DIMMs");
}

TEST(memory_and_placement_are_not_blamed_for_a_flow_far_below_them)
{
    change(3, "{'triad':6e9,'ranks':{'0':{'numa_nodes':[1]}}}");
    found(PROBLEM_SLOW, MPI_MAP, 3, 60e6);
    the_finding(KIND_ENDPOINT, "n3", PROBLEM_SLOW);
}

TEST(memory_is_not_blamed_for_one_slow_rail_of_two)
{
    change(3, "{'triad':6e9}");
    found(PROBLEM_SLOW, SECOND_RAIL, 3, 12e9);
    the_finding(KIND_ENDPOINT, "n3/mlx5_1:1", PROBLEM_SLOW);
}

TEST(a_slow_triad_alone_accuses_no_one)
{
    change(3, "{'triad':6e9}");
    assert_contains(only_a_note("memory"), "On n3,");
}

TEST(waits_without_errors_say_congestion)
{
    change(3, SECOND("{'counters':{'congestion':{'port_xmit_wait':900000}}}"));
    found(PROBLEM_SLOW, SECOND_RAIL, 3, 12e9);
    const Finding *finding = the_finding(KIND_ENDPOINT, "n3/mlx5_1:1", PROBLEM_SLOW);
    assert_contains(finding->summary, "congested");
    assert_contains(finding->action, "Do not replace the cable");
}

TEST(unknown_errors_do_not_clear_the_cable)
{
    change(3,
           SECOND("{'counters':{'congestion':{'port_xmit_wait':900000},'unknown':['errors.symbol_error']}}"));
    found(PROBLEM_SLOW, SECOND_RAIL, 3, 12e9);
    const Finding *finding = the_finding(KIND_ENDPOINT, "n3/mlx5_1:1", PROBLEM_SLOW);
    assert_contains(finding->evidence, "say nothing");
    assert_string_equal(finding->action, "The first advice.");
}

TEST(one_host_on_the_management_network_says_host)
{
    json_object_del(run->hosts[3].facts, "mpi_traffic");
    change(3, "{'mpi_traffic':{'eno1':{'sent':1e9,'management':true}}}");
    found(PROBLEM_SLOW, MPI_MAP, 3, 110e6);
    assert_contains(the_finding(KIND_HOST, "n3", PROBLEM_SLOW)->evidence, "eno1");
    assert_contains(note("mpi-network"), "On n3, MPI used eno1");
}

TEST(mpi_that_never_left_its_machine_accuses_no_cable)
{
    for (size_t host = 0; host < HOSTS; host++)
        json_object_clear(json_object_get(run->hosts[host].facts, "mpi_traffic"));
    found(PROBLEM_SLOW, MPI_MAP, 3, 12e9);
    the_finding(KIND_ENDPOINT, "n3", PROBLEM_SLOW);
    for (size_t host = 1; host < HOSTS; host++)
        change(host, "{'shares_machine':true}");
    assert_contains(only_a_note("mpi-traffic"), "accuse no part");
}

TEST(a_pinning_that_mpi_ignored_is_a_warning)
{
    add_map("mpi", "mlx5_0:1");
    assert_contains(only_a_note("mpi-network"), "pinned to mlx5_0:1");
}

TEST(errors_on_a_fast_port_are_a_finding)
{
    change(3, SECOND(SYMBOL_ERRORS));
    assert_true(the_finding(KIND_ENDPOINT, "n3/mlx5_1:1", PROBLEM_ERRORS)->confirmed);
}

TEST(a_stray_error_and_losses_are_not)
{
    change(3, SECOND("{'counters':{'errors':{'symbol_error':1},'loss':{'packet_seq_err':900}}}"));
    assert_contains(only_a_note("counters"), "stray");
}

TEST(nor_are_a_few_in_a_long_soak)
{
    run->seconds = 12 * 3600;
    change(3, SECOND("{'counters':{'errors':{'symbol_error':15}}}"));
    assert_contains(only_a_note("counters"), "stray");
}

TEST(errors_on_most_of_a_rail_are_one_finding)
{
    for (size_t host = 1; host < HOSTS; host++)
        change(host, SECOND(SYMBOL_ERRORS));
    the_finding(KIND_RAIL, "mlx5_1:1", PROBLEM_ERRORS);
}

TEST(a_dead_port_keeps_its_errors)
{
    change(3, SECOND("{'final_state':'down','counters':{'errors':{'link_downed':1}}}"));
    found(PROBLEM_DEAD, SECOND_RAIL, 3, 0);
    const Finding *finding = the_finding(KIND_ENDPOINT, "n3/mlx5_1:1", PROBLEM_DEAD);
    assert_contains(finding->evidence, "link_downed +1");
    assert_contains(finding->evidence, "'down' at the end");
}

TEST(ports_that_fell_with_their_switch_are_not_accused)
{
    Finding finding = {KIND_SWITCH, .problem = PROBLEM_DEAD, .direction = DIRECTION_BOTH};
    strings_add(&finding.parts, "leaf0");
    for (size_t host = 0; host < 2; host++) {
        change(host, SECOND("{'final_state':'down'}"));
        finding_mark_member(&finding, SECOND_RAIL, host);
    }
    findings_add(&findings, finding);
    the_finding(KIND_SWITCH, "leaf0", PROBLEM_DEAD);
}

TEST(odd_firmware_and_settings_are_notes)
{
    change(3, SECOND("{'firmware':'19.7'}"));
    change(5, "{'locked_memory':65536}");
    assert_string_equal(only_a_note("firmware"),
                        "On n3/mlx5_1:1, the firmware is 19.7; on 15 others, the firmware is 20.1.");
    assert_contains(note("settings"), "On n5, locked memory is limited to 64 KiB");
}

TEST(facts_of_any_shape_stay_harmless_text)
{
    change(0, "{'ports':7,'ranks':[1],'triad':'x','mpi_traffic':[]}");
    change(1, "{'ports':{'mlx5_0:1':null,'mlx5_1:1':{'pcie':3,'counters':{'errors':[],'unknown':[4]}}}}");
    change(2, "{'ports':{'a\\u001b':{'state':'active','counters':{'errors':{'%s\\u001b':9}}}}}");
    assert_contains(the_finding(KIND_ENDPOINT, "n2/a\\x1b", PROBLEM_ERRORS)->evidence, "%s\\x1b +9");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_healthy_cluster_has_only_the_note_on_its_traffic),
        CASE(errors_say_cable_and_name_the_port_that_mpi_used),
        CASE(errors_on_another_port_are_a_fault_of_their_own),
        CASE(a_narrow_link_says_cable),
        CASE(a_lone_narrow_link_needs_no_measurement),
        CASE(many_narrow_links_or_another_model_are_a_design),
        CASE(a_narrow_pcie_link_says_reseat_the_adapter),
        CASE(a_narrow_slot_says_host),
        CASE(a_narrow_link_above_two_adapters_is_one_fault),
        CASE(pcie_that_limits_every_host_is_a_note),
        CASE(far_placement_says_host),
        CASE(placement_that_all_share_explains_nothing),
        CASE(slow_memory_says_host_once),
        CASE(memory_and_placement_are_not_blamed_for_a_flow_far_below_them),
        CASE(memory_is_not_blamed_for_one_slow_rail_of_two),
        CASE(a_slow_triad_alone_accuses_no_one),
        CASE(waits_without_errors_say_congestion),
        CASE(unknown_errors_do_not_clear_the_cable),
        CASE(one_host_on_the_management_network_says_host),
        CASE(mpi_that_never_left_its_machine_accuses_no_cable),
        CASE(a_pinning_that_mpi_ignored_is_a_warning),
        CASE(errors_on_a_fast_port_are_a_finding),
        CASE(a_stray_error_and_losses_are_not),
        CASE(nor_are_a_few_in_a_long_soak),
        CASE(errors_on_most_of_a_rail_are_one_finding),
        CASE(a_dead_port_keeps_its_errors),
        CASE(ports_that_fell_with_their_switch_are_not_accused),
        CASE(odd_firmware_and_settings_are_notes),
        CASE(facts_of_any_shape_stay_harmless_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
