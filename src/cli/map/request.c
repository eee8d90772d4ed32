#include "cli/map/request.h"

#include "engine/offers.h"

#include <stddef.h>

#define FIELD(name) offsetof(Settings, name)

/* A message is counted in an int. */
enum { LARGEST_MESSAGE = 1 << 30, LARGEST_WINDOW = 16384, MOST_ITERS = 1000000 };

static const char *const verify_names[] = {"sampled", "all", NULL};

static const Option measure_options[] = {
    {"size", "BYTES", OPTION_SIZES, FIELD(sizes),
     "Message size, with K, M or G as powers of two. A list (4K,1M) or a range (1:64M, by doubling) sweeps",
     "1M", OPTION_DEFINING, 1, LARGEST_MESSAGE},
    {"window", "COUNT", OPTION_COUNTS, FIELD(windows), "Messages in flight; a list or a range sweeps", "30",
     OPTION_DEFINING, 1, LARGEST_WINDOW},
    {"iters", "COUNT", OPTION_COUNT, FIELD(iters), "Timed windows for each pair; without it, until two agree",
     NULL, OPTION_DEFINING, 1, MOST_ITERS},
    {"layers", "LIST", OPTION_TEXT, FIELD(layers),
     "Of mpi, mpi-gpu, nccl, verbs and verbs-gpu; without it, all that work on these hosts. mpi-h2d and "
     "mpi-d2h, from host to GPU memory and back, run only if named",
     NULL, OPTION_DEFINING},
    {"rails", "LIST", OPTION_TEXT, FIELD(rails), "Adapter ports or interfaces; without it, every active port",
     NULL, OPTION_DEFINING},
    {"pattern", "NAME", OPTION_CHOICE, FIELD(pattern), "shift, pairs, ring, bisection or serial", "shift",
     OPTION_DEFINING, .choices = pattern_names},
    {"both-ways", NULL, OPTION_FLAG, FIELD(both_ways),
     "Run the two directions of a pair at once, not in turn", NULL, OPTION_DEFINING},
    {"seed", "NUMBER", OPTION_COUNT, FIELD(seed), "Chooses the random halves of the bisection pattern", "1",
     OPTION_DEFINING, 0, INT64_MAX},
    {"split", NULL, OPTION_FLAG, FIELD(split), "With two ranks a host: one only sends and one only receives",
     NULL, OPTION_DEFINING},
    {"verify", "HOW", OPTION_CHOICE, FIELD(verify), "Check the payload: sampled, or all for every byte",
     "sampled", OPTION_DEFINING, .choices = verify_names},
    {0},
};

static const Option conduct_options[] = {
    {"timeout", "SECONDS", OPTION_SECONDS, FIELD(timeout),
     "Give a pair or a rank up after this long without progress", "20", OPTION_SAVED},
    {"confirm-time", "SECONDS", OPTION_SECONDS, FIELD(confirm_seconds),
     "The most to spend on measuring suspects again", "60", OPTION_SAVED},
    {"exclude", "HOSTLIST", OPTION_TEXT, FIELD(exclude), "Leave these hosts out, as in n[03,07-09]", NULL,
     OPTION_SAVED},
    {"quiet", NULL, OPTION_FLAG, FIELD(quiet), "Print no progress"},
    {0},
};

static const Option folder_options[] = {
    {"output", "DIR", OPTION_TEXT, offsetof(Request, output),
     "Where to write; without it, a new fabricmap-YYYYMMDD-HHMMSS. Never overwrites a run"},
    {0},
};

static void describe_command(Request *request)
{
    OptionGroup *groups = request->groups;
    size_t count = 0;
    groups[count++] = (OptionGroup){"What to measure", measure_options, &request->settings};
    groups[count++] = (OptionGroup){"How to run", conduct_options, &request->settings};
    groups[count++] = (OptionGroup){"Output", folder_options, request};
    groups[count++] = (OptionGroup){"Diagnosis", judge_options, &request->judge};
    for (size_t i = 0; i < layer_count; i++) {
        const OptionGroup *own = layers[i].transport->options;
        for (size_t earlier = 0; own && earlier < count; earlier++)
            own = groups[earlier].options == own->options ? NULL : own;
        if (own)
            groups[count++] = *own;
    }
    request->command = (Command){
        "fabricmap", "[OPTIONS]",
        "Measures the bandwidth between every pair of hosts, draws it, and names the faulty part.\n"
        "Start it under an MPI launcher, one rank a host: mpirun -ppn 1 fabricmap --size 1M --window 30",
        groups, count};
}

bool request_parse(Request *request, int argc, char **argv, Error *error)
{
    *request = (Request){0};
    describe_command(request);
    if (!options_parse(&request->command, argc, argv, &request->arguments, error))
        return false;
    const Strings *words = &request->arguments.words;
    if (words->count)
        return FAIL(error, "unexpected argument '%s' (see fabricmap --help)", words->items[0]);
    return !request->settings.layers || offers_check_layers(request->settings.layers, error);
}
