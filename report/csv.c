#include "report/csv.h"

#include <inttypes.h>
#include <string.h>

/* A leading apostrophe keeps a spreadsheet from running a name as a formula. */
static void put_text(const char *text, FILE *out)
{
    bool formula = *text && strchr("=+-@", text[strspn(text, " ")]);
    bool quoted = formula || strpbrk(text, ",;\"");
    fputs(formula ? "\"'" : quoted ? "\"" : "", out);
    for (; *text; text++) {
        if (*text == '"')
            fputc('"', out);
        fputc(*text, out);
    }
    fputs(quoted ? "\"," : ",", out);
}

static void put_number(double value, char end, FILE *out)
{
    if (!isnan(value))
        fprintf(out, value >= 1e6 ? "%.0f" : "%.7g", value);
    fputc(end, out);
}

static void put_pair(const Run *run, const Map *map, size_t from, size_t to, FILE *out)
{
    Cell cell = map_cell(map, from, to);
    put_text(map->layer, out);
    put_text(map->rail, out);
    fprintf(out, "%s,%" PRIu64 ",%" PRIu64 ",", pattern_names[map->schedule.pattern], map->size, map->window);
    put_text(map_endpoint(run, map, from)->name, out);
    put_text(map_endpoint(run, map, to)->name, out);
    fprintf(out, "%s,%s,", map_crosses_network(run, map, from, to) ? "network" : "host",
            status_names[cell.status]);
    put_number(cell.bandwidth, ',', out);
    put_number(cell.spread, ',', out);
    put_number(cell.latency, '\n', out);
}

void csv_write(const Report *report, FILE *out)
{
    const Run *run = report->run;
    fputs("layer,rail,pattern,size,window,from,to,path,status,bytes_per_second,spread_bytes_per_second,"
          "latency_seconds\n",
          out);
    for (const Map *map = run->maps; map < run->maps + run->map_count; map++)
        for (size_t from = 0; from < map_side(map); from++)
            for (size_t to = 0; to < map_side(map); to++)
                if (from != to)
                    put_pair(run, map, from, to, out);
}
