/* The comparison behind the real diagnosis, on seeded, simulated fabrics. */
#include "unit.h"

#include "diagnose/compare/compare.h"
#include "simulator/simulation.h"
#include "topology/names.h"

enum { SEEDS = 8, HOSTS = 48 };

/* The seed deals the routes and the noise anew; the cabling stays. */
static Simulation fabric(uint64_t seed)
{
    return simulation_new(
        &(Scenario){{8, 6, 4, 1, .routing = ROUTING_SCATTERED, .seed = seed}, .noise = 0.015});
}

typedef struct {
    Simulation before, after;
    Findings findings;
    Comparison comparison;
} Trial;

static Trial trial_new(uint64_t seed)
{
    return (Trial){fabric(seed), fabric(seed + 1000)};
}

static void trial_run(Trial *trial, bool later_topology)
{
    simulation_measure(&trial->before);
    simulation_measure(&trial->after);
    Inquiry before = {trial->before.run, 0, trial->before.topology};
    Inquiry after = {trial->after.run, 0, later_topology ? trial->after.topology : NULL};
    trial->findings = diagnose(&after);
    trial->comparison = compare(&before, &after, &trial->findings);
}

static void trial_free(Trial *trial)
{
    comparison_free(&trial->comparison);
    findings_free(&trial->findings);
    simulation_free(&trial->before);
    simulation_free(&trial->after);
}

static void assert_cable(const Trial *trial, size_t position, Change change, uint32_t cable)
{
    Finding wanted = {KIND_CABLE, cable_parts(trial->after.topology, &trial->after.topology->cables[cable])};
    assert_true(findings_same_part(&trial->findings.items[position], &wanted));
    assert_int_equal(trial->findings.items[position].change, change);
    finding_free(&wanted);
}

static Fault slow_cable(uint32_t trunk, double ratio)
{
    return (Fault){KIND_CABLE, HOSTS + trunk, .direction = DIRECTION_BOTH, .ratio = ratio};
}

TEST(rerouting_is_listed_and_is_no_finding)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        Trial trial = trial_new(seed);
        trial_run(&trial, true);
        assert_int_equal(trial.findings.count + trial.comparison.unsettled, 0);
        assert_int_equal(trial.comparison.difference_count, 6);
        for (size_t leaf = 0; leaf < 6; leaf++)
            assert_int_equal(trial.comparison.differences[leaf].kind, DIFFERENCE_ROUTES);
        assert_contains(trial.findings.notes[trial.findings.note_count - 1].text, "best rates held");
        trial_free(&trial);
    }
}

TEST(cables_are_followed_through_new_routes)
{
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        Trial trial = trial_new(seed);
        uint32_t mended = seed % 4, staying = 8 + (seed + 1) % 4, broken = 16 + (seed + 2) % 4;
        simulation_plant(&trial.before, slow_cable(mended, 0.25));
        simulation_plant(&trial.before, slow_cable(staying, 0.25));
        simulation_plant(&trial.after, slow_cable(staying, 0.25));
        simulation_plant(&trial.after, slow_cable(broken, 0.25));
        trial_run(&trial, true);
        assert_int_equal(trial.findings.count, 3);
        assert_cable(&trial, 0, CHANGE_NEW, HOSTS + broken);
        assert_cable(&trial, 1, CHANGE_SAME, HOSTS + staying);
        assert_cable(&trial, 2, CHANGE_FIXED, HOSTS + mended);
        trial_free(&trial);
    }
}

static void route_around(Topology *topology, uint32_t cable)
{
    CableEnd leaf = topology->cables[cable].ends[0];
    uint8_t other_uplink = topology->cables[cable + 1].ends[0].port;
    for (uint32_t lid = 0; lid < topology->nodes[leaf.node].table_size; lid++)
        if (topology->nodes[leaf.node].table[lid] == leaf.port)
            topology_set_route(topology, leaf.node, (uint16_t)lid, other_uplink);
}

TEST(a_cable_that_is_avoided_or_unseen_is_not_fixed)
{
    for (int avoided = 0; avoided < 2; avoided++) {
        Trial trial = trial_new(1);
        simulation_plant(&trial.before, slow_cable(0, 0.25));
        if (avoided)
            route_around(trial.after.topology, HOSTS);
        trial_run(&trial, avoided);
        assert_int_equal(trial.findings.count, 0);
        assert_int_equal(trial.comparison.unsettled, 1);
        trial_free(&trial);
    }
}

TEST(without_routes_an_uplink_is_fixed_only_if_its_leaf_lost_the_slow_pairs)
{
    for (int mended = 0; mended < 2; mended++) {
        Trial trial = trial_new(3);
        simulation_plant(&trial.before, slow_cable(3, 0.25));
        simulation_plant(&trial.after, slow_cable(3, mended ? 1 : 0.25));
        simulation_measure(&trial.before);
        simulation_measure(&trial.after);
        trial.before.topology->routed = trial.after.topology->routed = false;
        /* The later run's findings stay empty, as if its diagnosis had missed the fault. */
        trial.comparison = compare(&(Inquiry){trial.before.run, 0, trial.before.topology},
                                   &(Inquiry){trial.after.run, 0, trial.after.topology}, &trial.findings);
        assert_int_equal(trial.findings.count, mended);
        assert_int_equal(trial.comparison.unsettled, !mended);
        trial_free(&trial);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rerouting_is_listed_and_is_no_finding),
        cmocka_unit_test(cables_are_followed_through_new_routes),
        cmocka_unit_test(a_cable_that_is_avoided_or_unseen_is_not_fixed),
        cmocka_unit_test(without_routes_an_uplink_is_fixed_only_if_its_leaf_lost_the_slow_pairs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
