#include "engine/stop.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

static atomic_bool requested;

void stop_request(void)
{
    requested = true;
}

bool stop_requested(void)
{
    return requested;
}

static void on_signal(int signal)
{
    (void)signal;
    stop_request();
}

void stop_catch_signals(void)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART | SA_RESETHAND};
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
}
