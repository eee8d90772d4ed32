#include "unit.h"

#include "base/each.h"
#include "run/schedule.h"

enum { MOST = 300 };

static uint8_t uses[MOST][MOST];

/* Counts how often each pair runs, and checks that nobody sends or receives twice in a round. */
static void play(Schedule schedule, size_t pairs_a_round)
{
    static size_t sent_in[MOST], received_in[MOST], serial;
    memset(uses, 0, sizeof uses);
    size_t wrong = 0;
    for (size_t round = 0; round < schedule_rounds(&schedule); round++) {
        Pair pairs[MOST];
        size_t count = schedule_pairs(&schedule, round, pairs);
        wrong += count != pairs_a_round;
        serial++;
        FOR_EACH (const Pair, pair, pairs, count) {
            if (pair->from >= schedule.members || pair->to >= schedule.members)
                fail();
            wrong +=
                pair->from == pair->to || sent_in[pair->from] == serial || received_in[pair->to] == serial;
            sent_in[pair->from] = received_in[pair->to] = serial;
            uses[pair->from][pair->to]++;
        }
    }
    assert_int_equal(wrong, 0);
}

static void assert_each_pair_once(size_t members)
{
    size_t once = 0;
    for (size_t from = 0; from < members; from++)
        for (size_t to = 0; to < members; to++)
            once += uses[from][to] == 1;
    assert_int_equal(once, members * (members - 1));
}

TEST(whole_patterns_cover_each_ordered_pair_once)
{
    for (size_t members = 2; members <= MOST; members++) {
        play((Schedule){PATTERN_SHIFT, members}, members);
        assert_each_pair_once(members);
        play((Schedule){PATTERN_PAIRS, members}, members / 2 * 2);
        assert_each_pair_once(members);
        play((Schedule){PATTERN_SERIAL, members}, 1);
        assert_each_pair_once(members);
    }
}

TEST(the_ring_covers_neighbours_only)
{
    for (size_t members = 2; members <= MOST; members++) {
        play((Schedule){PATTERN_RING, members}, members);
        size_t wrong = 0;
        for (size_t from = 0; from < members; from++)
            for (size_t to = 0; to < members; to++)
                wrong += uses[from][to] != ((from + 1) % members == to || (to + 1) % members == from);
        assert_int_equal(wrong, 0);
    }
}

TEST(bisections_use_everyone_and_follow_the_seed)
{
    for (size_t members = 2; members <= MOST; members++) {
        play((Schedule){PATTERN_BISECTION, members, 7}, members / 2 * 2);
        for (size_t from = 0; from < members; from++)
            assert_memory_not_equal(uses[from], (uint8_t[MOST]){0}, MOST);
    }
    Pair first[64], again[64], other[64];
    schedule_pairs(&(Schedule){PATTERN_BISECTION, 64, 1}, 3, first);
    schedule_pairs(&(Schedule){PATTERN_BISECTION, 64, 1}, 3, again);
    schedule_pairs(&(Schedule){PATTERN_BISECTION, 64, 2}, 3, other);
    assert_memory_equal(first, again, sizeof first);
    assert_memory_not_equal(first, other, sizeof first);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(whole_patterns_cover_each_ordered_pair_once),
        cmocka_unit_test(the_ring_covers_neighbours_only),
        cmocka_unit_test(bisections_use_everyone_and_follow_the_seed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
