#include "engine/watch.h"

#include "base/clock.h"

#define HURRIED_INTERVAL 0.03

void watch_reset(Watch *watch, double silence)
{
    watch->heard = clock_now();
    watch->silence = silence;
    watch->pings = watch->witness_answers = 0;
}

WatchVerdict watch_poll(Watch *watch, Courier *courier, bool hurried)
{
    double now = clock_now();
    double interval = hurried ? HURRIED_INTERVAL : watch->interval;
    if (now < watch->last_ping + interval || now < watch->heard + (hurried ? interval : watch->silence))
        return WATCH_WAIT;
    /* Pings are counted, not seconds: a rank that was itself suspended must not blame another. */
    if (watch->pings >= watch->most_pings) {
        if (courier->size == 2 || 2 * watch->witness_answers > watch->pings)
            return WATCH_ROOT_GONE;
        if (now - watch->heard > watch->isolation_limit)
            return WATCH_CUT_OFF;
        watch->interval *= 2; /* each unanswered ping keeps a request */
        watch->pings = watch->witness_answers = 0;
    }
    int way = courier_way(courier, 0, watch->pings++);
    courier_send(courier, (Envelope){.kind = MESSAGE_PING, .destination = 0, .relay = way}, NULL, 0);
    if (way != DIRECT)
        courier_send(courier, (Envelope){.kind = MESSAGE_PING, .destination = way, .relay = DIRECT}, NULL, 0);
    watch->last_ping = now;
    return WATCH_WAIT;
}
