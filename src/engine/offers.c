#include "engine/offers.h"

#include "base/alloc.h"
#include "base/units.h"
#include "engine/gaps.h"
#include "engine/missing_gpus.h"
#include "engine/orders.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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

bool offers_is_wanted(const Settings *settings, size_t layer)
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
        if (layers[i].transport->before_mpi && offers_is_wanted(settings, i))
            layers[i].transport->before_mpi(&layers[i], slot < 0 || settings->split ? 0 : slot);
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

/* One layer, while it is being tried out. */
typedef struct {
    Roster *roster;
    const Settings *settings;
    size_t layer;
    Offers offers;
    char **failures; /* for each host, why the layer does not run there, or NULL */
    Error *error;
} Trial;

/* The error says where and why. */
static ExitCode skip_or_refuse(const Trial *trial)
{
    const char *name = layers[trial->layer].name;
    if (trial->settings->layers) {
        error_set(trial->error, "the layer %s cannot run %s", name, trial->error->text);
        return EXIT_COULD_NOT_RUN;
    }
    run_add_note(trial->roster->run, "skipped", "The layer %s was skipped %s.", name, trial->error->text);
    return EXIT_DONE;
}

static ExitCode tolerate(const Trial *trial, const Reply *replies)
{
    for (size_t rank = 0; rank < trial->roster->size; rank++) {
        size_t host = trial->roster->ranks[rank].host;
        if (replies[rank].outcome == REPLY_FAILED && host != NO_HOST && !trial->failures[host])
            trial->failures[host] = xstrdup(replies[rank].data);
    }
    return roster_failures(trial->roster, replies, trial->error) ? skip_or_refuse(trial) : EXIT_DONE;
}

/* A name that no host knows is a slip of the user's, not a fault. */
static bool rails_exist(const Rails *rails, Error *error)
{
    for (size_t rail = 0; rail < rails->count; rail++) {
        const Lane *example = rails->items[rail].example;
        bool known = !example;
        for (size_t host = 0; !known && host < rails->host_count; host++)
            known = rails_lane(rails, host, rail) && rails_lane(rails, host, rail)->state != LANE_MISSING;
        if (!known)
            return FAIL(error, "--rails: no host has a port or an interface named '%s'", example->port);
    }
    return true;
}

static ExitCode check_pinning(const Trial *trial)
{
    const Layer *layer = &layers[trial->layer];
    if (!trial->settings->rails || !layer->transport->needs_pinning || layer_uses_gpu(layer) ||
        *trial->offers.items[0].lane.port)
        return EXIT_DONE;
    static const char need[] = "as many ranks on each host as there are rails, or a multiple, and no --split";
    if (trial->settings->layers && !strchr(trial->settings->layers, ',')) {
        error_set(trial->error, "to follow --rails, the layer %s needs %s", layer->name, need);
        return EXIT_BAD_INPUT;
    }
    run_add_note(trial->roster->run, "rails",
                 "The layer %s chose its own ports. To follow --rails it needs %s.", layer->name, need);
    return EXIT_DONE;
}

/* Tells each rank which of its lanes to keep, and numbers the offers to match. */
static void assign(Trial *trial)
{
    uint64_t *kept = xcalloc(trial->roster->size, sizeof *kept);
    for (size_t i = 0; i < trial->offers.count; i++) {
        Offer *offer = &trial->offers.items[i];
        size_t position = (size_t)__builtin_popcountll(kept[offer->rank]);
        kept[offer->rank] |= UINT64_C(1) << offer->lane_number;
        offer->lane_number = position;
    }
    LayerCall common = layer_call(trial->settings, trial->layer);
    roster_call(trial->roster, &(Call){OPERATION_ASSIGN, &common, sizeof common, kept, sizeof *kept});
    free(kept);
}

static ExitCode choose_lanes(Trial *trial)
{
    Run *run = trial->roster->run;
    const Layer *layer = &layers[trial->layer];
    size_t offered = trial->offers.count;
    missing_gpus_set_aside(trial->roster, &trial->offers);
    Rails rails = rails_arrange(trial->roster, &trial->offers);
    ExitCode code = rails_exist(&rails, trial->error) ? check_pinning(trial) : EXIT_BAD_INPUT;
    if (!run->map_count && !layer_uses_gpu(layer))
        gaps_book_rails(run, layer->name, &rails, trial->settings->rails);
    /* On one host, and with --split, ranks have to share a port. */
    bool share = layer->transport->shares_lanes && run->host_count > 1 && !trial->settings->split;
    rails_deal(&rails, trial->roster, share, &trial->offers);
    rails_free(&rails);
    if (trial->offers.count != offered)
        assign(trial);
    if (code != EXIT_DONE || trial->offers.count)
        return code;
    error_set(trial->error, "here: no rail has an active port on two hosts");
    return skip_or_refuse(trial);
}

/* A node with no NVIDIA driver, which is when it lacks this fact, may be meant to have no GPU. One that has
 * lost a GPU has its finding already. */
static void excuse_hosts_without_gpus(const Trial *trial)
{
    const Run *run = trial->roster->run;
    for (size_t host = 0; host < run->host_count; host++) {
        if (!json_object_get(run->hosts[host].facts, "gpudirect") || missing_gpus_booked(run, host)) {
            free(trial->failures[host]);
            trial->failures[host] = NULL;
        }
    }
}

static ExitCode open_lanes(const Trial *trial, Offers *all)
{
    if (!buffers_fit(trial->roster, trial->settings, &trial->offers, trial->error))
        return EXIT_BAD_INPUT;
    const Reply *replies = offers_open_layer(trial->roster, trial->settings, trial->layer);
    Run *run = trial->roster->run;
    bool *works = xcalloc(run->host_count, sizeof *works);
    size_t working = 0;
    for (size_t i = 0; i < trial->offers.count; i++) {
        const Offer *offer = &trial->offers.items[i];
        size_t host = trial->roster->ranks[offer->rank].host;
        if (replies[offer->rank].outcome == REPLY_FAILED)
            continue;
        *APPEND(all->items, all->count) = *offer;
        working += !works[host];
        works[host] = true;
    }
    free(works);
    ExitCode code = tolerate(trial, replies);
    const Layer *layer = &layers[trial->layer];
    if (layer_uses_gpu(layer))
        excuse_hosts_without_gpus(trial);
    if (!run->map_count)
        gaps_book_hosts(run, layer->name, trial->failures, working);
    return code;
}

static ExitCode gather_layer(Roster *roster, const Settings *settings, size_t layer, Offers *all,
                             Error *error)
{
    const Reply *replies = call_layer(roster, settings, OPERATION_SURVEY, layer);
    Trial trial = {roster,
                   settings,
                   layer,
                   survey(roster, replies, layer),
                   xcalloc(roster->run->host_count, sizeof(char *)),
                   error};
    ExitCode code = tolerate(&trial, replies);
    if (code == EXIT_DONE && trial.offers.count)
        code = choose_lanes(&trial);
    if (code == EXIT_DONE && trial.offers.count)
        code = open_lanes(&trial, all);
    for (size_t host = 0; host < roster->run->host_count; host++)
        free(trial.failures[host]);
    free((void *)trial.failures);
    free(trial.offers.items);
    return code;
}

ExitCode offers_gather(Roster *roster, const Settings *settings, Offers *offers, Error *error)
{
    ExitCode code = EXIT_DONE;
    for (size_t layer = 0; code == EXIT_DONE && layer < layer_count; layer++)
        if (offers_is_wanted(settings, layer))
            code = gather_layer(roster, settings, layer, offers, error);
    return code;
}
