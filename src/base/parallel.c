#include "base/parallel.h"

#include <pthread.h>
#include <stdbool.h>

static void *run_work(void *opaque)
{
    const Work *work = opaque;
    work->run(work->context);
    return NULL;
}

void run_both(Work one, Work other)
{
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, run_work, &other) == 0;
    if (!started)
        run_work(&other);
    run_work(&one);
    if (started)
        pthread_join(thread, NULL);
}
