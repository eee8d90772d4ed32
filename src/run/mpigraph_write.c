#include "run/mpigraph_write.h"

#include "run/mpigraph_table.h"

#include <inttypes.h>

typedef struct {
    const char *title, *preposition;
    bool rows_receive;
} Table;

/* mpiGraph averages times, which gives the harmonic mean of the rates. */
static void write_summary(const Map *map, const Table *table, FILE *out)
{
    double highest = 0, seconds_per_byte = 0, pairs = 0;
    for (size_t from = 0; from < map_side(map); from++) {
        for (size_t to = 0; to < map_side(map); to++) {
            double rate = map_bandwidth(map, from, to);
            if (rate > 0) {
                highest = fmax(highest, rate);
                seconds_per_byte += 1 / rate;
                pairs++;
            }
        }
    }
    fprintf(out, "\n%s max\t%f\n%s avg\t%f\n\n", table->title, highest / MEBIBYTE, table->title,
            pairs ? pairs / seconds_per_byte / MEBIBYTE : 0);
}

static const char *host_name(const Run *run, const Map *map, size_t member)
{
    return run->hosts[map_endpoint(run, map, member)->host].name;
}

static void write_table(const Run *run, const Map *map, const Table *table, FILE *out)
{
    write_summary(map, table, out);
    fprintf(out, "%s\t", table->title);
    for (size_t column = 0; column < map_side(map); column++)
        fprintf(out, "%s:%zu\t", host_name(run, map, column), column);
    fputc('\n', out);
    for (size_t row = 0; row < map_side(map); row++) {
        fprintf(out, "%s:%zu %s\t", host_name(run, map, row), row, table->preposition);
        for (size_t column = 0; column < map_side(map); column++) {
            double rate =
                table->rows_receive ? map_bandwidth(map, column, row) : map_bandwidth(map, row, column);
            fprintf(out, "%.3f\t", isnan(rate) ? 0 : rate / MEBIBYTE);
        }
        fputc('\n', out);
    }
}

void mpigraph_write(const Run *run, size_t map, FILE *out)
{
    const Map *written = &run->maps[map];
    size_t side = map_side(written);
    json_int_t iters = json_integer_value(json_object_get(run->settings, "iters"));
    fprintf(out,
            "START mpiGraph v1.5\nMsgSize\t%" PRIu64 "\nTimes\t%" JSON_INTEGER_FORMAT "\nWindow\t%" PRIu64
            "\nProcs\t%zu\n\n",
            written->size, iters > 0 ? iters : 1, written->window, side);
    /* Its progress lines are kept for scripts that find the tables by counting lines. */
    for (size_t shift = 1; shift < side; shift++)
        fprintf(out, "%zu of %zu (%.1f%%)\n", shift, side, 100.0 * shift / side);
    fputs("Gathering results\n", out);
    write_table(run, written, &(Table){"Send", "to", false}, out);
    write_table(run, written, &(Table){"Recv", "from", true}, out);
    fputs("END mpiGraph\n", out);
}
