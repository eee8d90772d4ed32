#include "transport/nccl/library.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "transport/nccl_log.h"

#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

/* An abort that takes longer is taken to be stuck. */
#define RETIREMENT_SECONDS 5.0

enum { MOST_WAITING = 8 };

Nccl nccl;
static json_t *facts;

static struct {
    atomic_int running;
    int stuck;
    double latest;
    ncclComm_t waiting[MOST_WAITING];
    size_t waiting_count;
} retirements;

/* The first would make every wait endless, and the second would give all communicators one meeting point. */
static void drop_harmful_settings(void)
{
    unsetenv("NCCL_COMM_BLOCKING");
    unsetenv("NCCL_COMM_ID");
}

static void make_default_settings(void)
{
    static const char *const defaults[][2] = {
        {"NCCL_PXN_DISABLE", "1"},   /* relays through another GPU's adapter */
        {"NCCL_IB_MERGE_NICS", "0"}, /* spreads over two ports */
        {"NCCL_MNNVL_ENABLE", "0"},  /* goes round the network, by NVLink */
        {"NCCL_RAS_ENABLE", "0"},    /* remembers every peer that it has met */
    };
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        setenv(defaults[i][0], defaults[i][1], false);
}

bool nccl_load(Error *error)
{
#define NCCL_SYMBOL(function) LIBRARY_SYMBOL(Nccl, function)
    static const Symbol symbols[] = {NCCL_FUNCTIONS(NCCL_SYMBOL)};
    if (facts)
        return true;
    if (!library_load("libnccl.so.2", symbols, COUNT_OF(symbols), &nccl, error))
        return FAIL(error, "NCCL cannot be loaded (%s)", error->text);
    /* Each communicator has new threads. Without this and malloc_trim, their heaps keep megabytes for every
     * link that there has been. */
    mallopt(M_MMAP_THRESHOLD, 128 << 10);
    nccl_log_capture();
    drop_harmful_settings();
    /* This has NCCL copy its configuration files into the environment: they too are the user's settings. */
    if (!nccl_succeeded(nccl.ncclGetUniqueId(&(ncclUniqueId){0}), error))
        return false;
    drop_harmful_settings();
    make_default_settings();
    int version = 0;
    nccl.ncclGetVersion(&version);
    facts =
        json_pack("{so s{}}", "version",
                  json_sprintf("%d.%d.%d", version / 10000, version / 100 % 100, version % 100), "settings");
    nccl_log_list_settings(json_object_get(facts, "settings"));
    return true;
}

json_t *nccl_facts(void)
{
    nccl_log_drain(facts);
    return facts;
}

bool nccl_succeeded(ncclResult_t result, Error *error)
{
    if (result == ncclSuccess || result == ncclInProgress)
        return true;
    const char *detail = nccl.ncclGetLastError(NULL);
    char *plain = text_printable(*detail ? detail : nccl.ncclGetErrorString(result));
    error_set(error, "NCCL: %s", plain);
    free(plain);
    return false;
}

bool nccl_end_group(bool succeeded, Error *error)
{
    ncclResult_t result = nccl.ncclGroupEnd();
    return succeeded && nccl_succeeded(result, error);
}

bool nccl_join(ncclComm_t *communicator, const ncclUniqueId *id, int member, int members, Error *error)
{
    ncclConfig_t config = NCCL_CONFIG_INITIALIZER;
    config.blocking = 0;
    return nccl_succeeded(nccl.ncclCommInitRankConfig(communicator, members, *id, member, &config), error);
}

Poll nccl_give_way(Poll state)
{
    if (state == POLL_WAITING)
        sched_yield();
    return state;
}

Poll nccl_poll_call(ncclComm_t communicator, Error *error)
{
    ncclResult_t state;
    if (!nccl_succeeded(nccl.ncclCommGetAsyncError(communicator, &state), error) ||
        !nccl_succeeded(state, error))
        return POLL_FAILED;
    return nccl_give_way(state == ncclInProgress ? POLL_WAITING : POLL_DONE);
}

Poll nccl_poll_stream(ncclComm_t communicator, cudaStream_t stream, Error *error)
{
    Poll queued = nccl_poll_call(communicator, error);
    if (queued != POLL_DONE)
        return queued;
    cudaError_t state = cudaStreamQuery(stream);
    if (state == cudaErrorNotReady)
        return nccl_give_way(POLL_WAITING);
    return cuda_succeeded(state, error) ? POLL_DONE : POLL_FAILED;
}

static void *abort_communicator(void *communicator)
{
    nccl.ncclCommAbort(communicator);
    malloc_trim(0);
    retirements.running--;
    return NULL;
}

void nccl_retire(ncclComm_t communicator)
{
    pthread_t thread;
    if (!communicator)
        return;
    retirements.running++;
    retirements.latest = clock_now();
    if (pthread_create(&thread, NULL, abort_communicator, communicator) == 0)
        pthread_detach(thread);
    else
        abort_communicator(communicator);
}

static void retire_waiting(void)
{
    while (retirements.waiting_count)
        nccl_retire(retirements.waiting[--retirements.waiting_count]);
}

void nccl_retire_later(ncclComm_t communicator)
{
    retirements.waiting[retirements.waiting_count++] = communicator;
    if (retirements.waiting_count == MOST_WAITING)
        retire_waiting();
}

bool nccl_is_retiring(void)
{
    int running = retirements.running;
    if (running < retirements.stuck || clock_now() - retirements.latest > RETIREMENT_SECONDS)
        retirements.stuck = running;
    return running > retirements.stuck;
}

void nccl_await_retirements(void)
{
    retire_waiting();
    while (nccl_is_retiring())
        clock_sleep(1e-3);
}
