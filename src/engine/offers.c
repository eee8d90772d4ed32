#include "engine/offers.h"

#include "base/alloc.h"
#include "base/units.h"
#include "engine/orders.h"

#include <inttypes.h>
#include <stdlib.h>

bool offers_check_layers(const char *list, Error *error)
{
    Strings names = strings_split(list, ","), known = {0};
    for (size_t i = 0; i < layer_count; i++)
        strings_add(&known, layers[i].name);
    char *choices = strings_join(&known, known.count);
    bool ok = names.count || FAIL(error, "--layers: name some of %s", choices);
    for (size_t i = 0; ok && i < names.count; i++)
        ok = layer_find(names.items[i]) >= 0 ||
             FAIL(error, "--layers: '%s' is not one of %s", names.items[i], choices);
    free(choices);
    strings_free(&known);
    strings_free(&names);
    return ok;
}

static bool is_wanted(const Settings *settings, size_t layer)
{
    if (!settings->layers)
        return !layers[layer].on_request;
    Strings names = strings_split(settings->layers, ",");
    bool named = false;
    for (size_t i = 0; i < names.count; i++)
        named |= layer_find(names.items[i]) == (int)layer;
    strings_free(&names);
    return named;
}

void offers_before_mpi(const Settings *settings, int slot)
{
    for (size_t i = 0; i < layer_count; i++)
        if (layers[i].transport->before_mpi && is_wanted(settings, i))
            layers[i].transport->before_mpi(&layers[i], slot < 0 ? 0 : slot);
}

static LayerCall layer_call(const Settings *settings, size_t layer)
{
    uint64_t window = series_largest(&settings->windows), bytes = series_largest(&settings->sizes) * window;
    return (LayerCall){(uint32_t)layer, (bytes + 4095) / 4096 * 4096, window};
}

static const Reply *call_layer(Roster *roster, const Settings *settings, Operation operation, size_t layer)
{
    LayerCall common = layer_call(settings, layer);
    return roster_call(roster, &(Call){operation, &common, sizeof common, .extra_patience = SETUP_PATIENCE});
}

const Reply *offers_open_layer(Roster *roster, const Settings *settings, size_t layer)
{
    const Reply *replies = call_layer(roster, settings, OPERATION_OPEN, layer);
    roster_merge_facts(roster, replies);
    return replies;
}

static Offers survey(Roster *roster, const Reply *replies, size_t layer)
{
    Offers offers = {0};
    for (size_t rank = 0; rank < roster->size; rank++) {
        if (replies[rank].outcome != REPLY_DONE || roster->ranks[rank].host == NO_HOST)
            continue;
        const Lane *lanes = replies[rank].data;
        for (size_t i = 0; i < replies[rank].bytes / sizeof *lanes; i++)
            *APPEND(offers.items, offers.count) = (Offer){layer, rank, i, lanes[i]};
    }
    return offers;
}

static bool buffers_fit(const Roster *roster, const Settings *settings, const Offers *offers, Error *error)
{
    uint64_t *needed = xcalloc(roster->run->host_count, sizeof *needed);
    for (size_t i = 0; i < offers->count; i++) {
        const Layer *layer = &layers[offers->items[i].layer];
        int buffers = !layer->send_memory->on_gpu + !layer->receive_memory->on_gpu;
        needed[roster->ranks[offers->items[i].rank].host] +=
            buffers * layer_call(settings, offers->items[i].layer).buffer_bytes;
    }
    bool ok = true;
    for (size_t i = 0; ok && i < offers->count; i++) {
        const Rank *rank = &roster->ranks[offers->items[i].rank];
        if (needed[rank->host] > rank->free_memory)
            ok = FAIL(
                error,
                "--size %s with --window %" PRIu64 " needs %s of buffers on %s, which has %s of memory free",
                format_size(series_largest(&settings->sizes)).text, series_largest(&settings->windows),
                format_size(needed[rank->host]).text, rank->host_name, format_size(rank->free_memory).text);
    }
    free(needed);
    return ok;
}

/* Returns false if the failures among `replies` must end the run. */
static bool tolerate(Roster *roster, const Settings *settings, const Reply *replies, size_t layer,
                     Error *error)
{
    if (!roster_failures(roster, replies, error))
        return true;
    if (settings->layers)
        return FAIL(error, "the layer %s cannot run %s", layers[layer].name, error->text);
    run_add_note(roster->run, "skipped", "The layer %s was skipped %s.", layers[layer].name, error->text);
    return true;
}

static ExitCode gather_layer(Roster *roster, const Settings *settings, size_t layer, Offers *all,
                             Error *error)
{
    const Reply *replies = call_layer(roster, settings, OPERATION_SURVEY, layer);
    Offers offers = survey(roster, replies, layer);
    ExitCode code = EXIT_DONE;
    if (!tolerate(roster, settings, replies, layer, error))
        code = EXIT_COULD_NOT_RUN;
    else if (!buffers_fit(roster, settings, &offers, error))
        code = EXIT_BAD_INPUT;
    if (code == EXIT_DONE && offers.count) {
        replies = offers_open_layer(roster, settings, layer);
        if (!tolerate(roster, settings, replies, layer, error))
            code = EXIT_COULD_NOT_RUN;
        for (size_t i = 0; i < offers.count; i++)
            if (replies[offers.items[i].rank].outcome != REPLY_FAILED)
                *APPEND(all->items, all->count) = offers.items[i];
    }
    free(offers.items);
    return code;
}

ExitCode offers_gather(Roster *roster, const Settings *settings, Offers *offers, Error *error)
{
    ExitCode code = EXIT_DONE;
    for (size_t layer = 0; code == EXIT_DONE && layer < layer_count; layer++)
        if (is_wanted(settings, layer))
            code = gather_layer(roster, settings, layer, offers, error);
    return code;
}
