/* Windows of grouped ncclSend and ncclRecv. Each link has a communicator of its own two GPUs, and only for
 * its turn. So memory and channel counts do not depend on the size of the job, and a dead pair harms no
 * other. Signals go by MPI: by NCCL each would cost two kernel launches, inside the timed window. */
#include "transport/nccl/station.h"

#include "base/alloc.h"
#include "base/clock.h"
#include "transport/nccl_options.h"
#include "transport/rails.h"

#include <stdlib.h>
#include <string.h>

extern const Transport mpi_transport;

enum { RECEIVER, SENDER };

#define START_SECONDS 100.0
#define LAUNCH_SECONDS 0.1

typedef struct {
    const NcclStation *station;
    int member; /* RECEIVER or SENDER */
    ncclUniqueId id;
    ncclComm_t communicator;
    bool ready, connected;
    size_t messages; /* in the window that is under way, or 0 */
    void *signals;
} Link;

static bool follow_rails(const char *list, Error *error)
{
    Ports ports = ports_read(SYSFS);
    Lanes named = {0};
    bool ok = rails_survey(SYSFS, &ports, list, &named, error);
    nccl_follow_rails(&named);
    ports_free(&ports);
    return ok;
}

static bool survey(const Layer *layer, const Placement *placement, Lanes *lanes, Error *error)
{
    (void)layer;
    const Gpus *gpus = gpus_visible(error);
    if (!gpus)
        return false;
    if (!gpus_deal(gpus, placement, lanes) && !getenv("NCCL_HOSTID"))
        return FAIL(
            error,
            "%d ranks share %zu GPU%s, which NCCL refuses. Start no more ranks than there are GPUs, or "
            "give each rank its own NCCL_HOSTID",
            placement->slots, gpus->count, text_plural(gpus->count));
    return (!placement->rails || follow_rails(placement->rails, error)) && nccl_load(error);
}

/* Polls until the last call is over, or for `seconds`. */
static Poll await_call(ncclComm_t communicator, double seconds, Error *error)
{
    Poll state;
    double began = clock_now();
    do
        state = nccl_poll_call(communicator, error);
    while (state == POLL_WAITING && clock_now() - began < seconds);
    return state;
}

static bool start_anchor(NcclStation *station, Error *error)
{
    ncclUniqueId id;
    if (!nccl_succeeded(nccl.ncclGetUniqueId(&id), error) || !nccl_join(&station->anchor, &id, 0, 1, error))
        return false;
    Poll state = await_call(station->anchor, START_SECONDS, error);
    return state == POLL_WAITING ? FAIL(error, "NCCL did not start within %.0f s", START_SECONDS)
                                 : state == POLL_DONE;
}

static void close_station(void *opaque)
{
    NcclStation *station = opaque;
    nccl_retire(station->ring);
    nccl_retire(station->anchor);
    nccl_await_retirements();
    for (size_t i = 0; i < COUNT_OF(station->streams); i++)
        if (station->streams[i])
            cudaStreamDestroy(station->streams[i]);
    mpi_transport.close(station->signals);
    free(station);
}

/* Their priorities differ, so that they share no queue with each other or with NCCL's own streams. */
static bool create_streams(NcclStation *station, Error *error)
{
    bool ok = true;
    for (int member = RECEIVER; ok && member <= SENDER; member++)
        ok = cuda_succeeded(
            cudaStreamCreateWithPriority(&station->streams[member], cudaStreamNonBlocking, -1 - member),
            error);
    return ok;
}

static void *open_station(const Layer *layer, const Lane *lane, const Buffers *buffers, Error *error)
{
    NcclStation *station = xcalloc(1, sizeof *station);
    *station = (NcclStation){lane->gpu, *buffers, .signals = mpi_transport.open(layer, lane, buffers, error)};
    if (gpu_select(lane->gpu, error) && create_streams(station, error) && start_anchor(station, error))
        return station;
    close_station(station);
    return NULL;
}

static void describe(const Layer *layer, json_t *facts)
{
    (void)layer;
    json_object_set(facts, "nccl", nccl_facts());
}

/* The abort ends the link's kernels, and the next link's follow them on the same stream: nothing comes late.
 */
static bool disconnect(void *opaque)
{
    Link *link = opaque;
    if (link->connected && !link->messages)
        nccl_retire_later(link->communicator);
    else
        nccl_retire(link->communicator);
    if (link->signals)
        mpi_transport.disconnect(link->signals);
    nccl_facts();
    free(link);
    return true;
}

/* The receiver's address is the communicator's id. */
static void *prepare(void *opaque, const LinkEnd *end, void *address, Error *error)
{
    Link *link = xcalloc(1, sizeof *link);
    link->station = opaque;
    link->member = end->sends ? SENDER : RECEIVER;
    link->signals = mpi_transport.prepare(link->station->signals, end, NULL, error);
    if (link->signals && (end->sends || nccl_succeeded(nccl.ncclGetUniqueId(&link->id), error))) {
        memcpy(address, &link->id, sizeof link->id);
        return link;
    }
    disconnect(link);
    return NULL;
}

static bool connect_link(void *opaque, const void *peer_address, Error *error)
{
    Link *link = opaque;
    if (link->member == SENDER)
        memcpy(&link->id, peer_address, sizeof link->id);
    if (memcmp(&link->id, &(ncclUniqueId){0}, sizeof link->id) == 0)
        return FAIL(error, "the receiver could not prepare");
    return gpu_select(link->station->gpu, error) &&
           nccl_join(&link->communicator, &link->id, link->member, 2, error);
}

static bool start_window(void *opaque, Window window, Error *error)
{
    Link *link = opaque;
    const Buffers *buffers = &link->station->buffers;
    cudaStream_t stream = link->station->streams[link->member];
    bool ok = nccl_succeeded(nccl.ncclGroupStart(), error);
    for (size_t i = 0, bytes = window.message_bytes; ok && i < window.messages; i++)
        ok = nccl_succeeded(link->member == SENDER
                                ? nccl.ncclSend((char *)buffers->send + i * bytes, bytes, ncclUint8, RECEIVER,
                                                link->communicator, stream)
                                : nccl.ncclRecv((char *)buffers->receive + i * bytes, bytes, ncclUint8,
                                                SENDER, link->communicator, stream),
                            error);
    link->messages = window.messages;
    return nccl_end_group(ok, error);
}

/* The launch is kept out of the timed window. But the first also connects, for which it needs the sender. */
static bool post_receives(void *opaque, Window window, Error *error)
{
    const Link *link = opaque;
    return start_window(opaque, window, error) &&
           await_call(link->communicator, link->connected ? LAUNCH_SECONDS : 0, error) != POLL_FAILED;
}

static Poll poll_window(void *opaque, size_t *finished, Error *error)
{
    Link *link = opaque;
    Poll state = nccl_poll_stream(link->communicator, link->station->streams[link->member], error);
    *finished = state == POLL_DONE ? link->messages : 0;
    link->messages -= *finished;
    link->connected |= state == POLL_DONE;
    return state;
}

static bool send_signal(void *opaque, uint8_t value, Error *error)
{
    return mpi_transport.signal(((Link *)opaque)->signals, value, error);
}

/* Both ends begin by awaiting a signal, and hear none until their communicator is ready. */
static Poll poll_signal(void *opaque, uint8_t *value, Error *error)
{
    Link *link = opaque;
    if (!link->ready) {
        Poll state = nccl_poll_call(link->communicator, error);
        link->ready = state == POLL_DONE && !nccl_is_retiring();
        return state == POLL_FAILED ? POLL_FAILED : POLL_WAITING;
    }
    return nccl_give_way(mpi_transport.poll_signal(link->signals, value, error));
}

const Transport nccl_transport = {
    .options = &nccl_options,
    .survey = survey,
    .open = open_station,
    .close = close_station,
    .address_bytes = sizeof(ncclUniqueId),
    .prepare = prepare,
    .connect = connect_link,
    .disconnect = disconnect,
    .post_receives = post_receives,
    .start_sending = start_window,
    .poll_window = poll_window,
    .signal = send_signal,
    .poll_signal = poll_signal,
    .describe = describe,
    .teamwork = &nccl_collectives,
};
