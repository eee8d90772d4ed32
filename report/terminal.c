#include "report/terminal.h"

#include "base/alloc.h"
#include "base/stats.h"
#include "base/units.h"

#include <stdlib.h>

enum { MAPS_LISTED = 32, FINDINGS_LISTED = 12, NOTES_LISTED = 12, MOST_SAMPLED_SIDE = 1024 };

/* The median of a large map is taken from evenly spaced rows. */
static double median_of(const Run *run, const Map *map, MatrixKind kind, bool network)
{
    size_t side = map_side(map), count = 0;
    size_t stride = 1 + side * side / ((size_t)MOST_SAMPLED_SIDE * MOST_SAMPLED_SIDE + 1);
    double *values = xcalloc((side / stride + 1) * side, sizeof *values);
    for (size_t from = 0; from < side; from += stride)
        for (size_t to = 0; to < side; to++)
            if (map_crosses_network(run, map, from, to) == network)
                values[count++] = map_value(map, kind, from, to);
    double median = stats_median(values, count);
    free(values);
    return median;
}

static void print_paths(const Run *run, const Map *map, bool network, FILE *out)
{
    size_t pairs = 0;
    double lowest = INFINITY, highest = 0;
    for (size_t from = 0; from < map_side(map); from++) {
        for (size_t to = 0; to < map_side(map); to++) {
            double rate = map_bandwidth(map, from, to);
            if (isnan(rate) || map_crosses_network(run, map, from, to) != network)
                continue;
            pairs++;
            lowest = rate < lowest ? rate : lowest;
            highest = rate > highest ? rate : highest;
        }
    }
    if (!pairs)
        return;
    char *title = map_title(map);
    double latency = median_of(run, map, MATRIX_LATENCY, network);
    fprintf(out, "%s: %zu pair%s %s, median %s (%s to %s)", title, pairs, text_plural(pairs),
            network ? "between hosts" : "inside a host",
            format_rate(median_of(run, map, MATRIX_BANDWIDTH, network)).text, format_rate(lowest).text,
            format_rate(highest).text);
    fprintf(out, "%s%s\n", isnan(latency) ? "" : ", latency ",
            isnan(latency) ? "" : format_seconds(latency).text);
    free(title);
}

static void print_rest(size_t count, size_t listed, const char *what, FILE *out)
{
    if (count > listed)
        fprintf(out, "(%zu more %s on the page)\n", count - listed, what);
}

void terminal_print(const Report *report, const char *folder, FILE *out)
{
    const Run *run = report->run;
    const Findings *findings = report->findings;
    for (size_t i = 0; i < run->map_count && i < MAPS_LISTED; i++) {
        print_paths(run, &run->maps[i], true, out);
        print_paths(run, &run->maps[i], false, out);
    }
    print_rest(run->map_count, MAPS_LISTED, "maps", out);
    for (size_t i = 0; i < findings->note_count && i < NOTES_LISTED; i++)
        fprintf(out, "Note: %s\n", findings->notes[i].text);
    print_rest(findings->note_count, NOTES_LISTED, "notes", out);
    char *headline = report_headline(report), *plain_folder = text_printable(folder ? folder : "");
    fprintf(out, "\n%s.\n", headline);
    for (size_t i = 0; i < findings->count && i < FINDINGS_LISTED; i++) {
        const Finding *finding = &findings->items[i];
        fprintf(out, "%2zu. %s.\n    %s\n    %s\n", i + 1, finding->summary, finding->evidence,
                finding->action);
    }
    print_rest(findings->count, FINDINGS_LISTED, "findings", out);
    if (folder)
        fprintf(out, "\nReport: %s/index.html\n", plain_folder);
    fflush(out);
    free(plain_folder);
    free(headline);
}
