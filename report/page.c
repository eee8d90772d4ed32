#include "report/page.h"

#include "report/findings_json.h"
#include "report/grid.h"
#include "report/palette.h"
#include "run/manifest.h"

#include <stdlib.h>
#include <string.h>

extern const char page_html[], page_css[], page_js[];

enum { MOST_CELLS = 512 };

static json_t *map_json(const Run *run, const Map *map)
{
    Grid grid = grid_reduce(run, map, MOST_CELLS);
    json_t *names = json_array(), *cells = json_array();
    for (size_t member = 0; member < map_side(map); member += grid.block)
        json_array_append_new(names, json_string(map_endpoint(run, map, member)->name));
    for (size_t at = 0; at < grid.side * grid.side; at++)
        json_array_append_new(cells, grid.statuses[at] == STATUS_OK
                                         ? json_quantity(grid.values[at])
                                         : json_string(status_names[grid.statuses[at]]));
    char *title = map_title(map);
    json_t *json =
        json_pack("{ss so so sf}", "title", title, "names", names, "cells", cells, "top", grid.top);
    free(title);
    grid_free(&grid);
    return json;
}

static json_t *page_data(const Report *report)
{
    const Run *run = report->run;
    json_t *maps = json_array(), *palette = json_array();
    for (size_t i = 0; i < run->map_count; i++)
        json_array_append_new(maps, map_json(run, &run->maps[i]));
    for (size_t i = 0; i < PALETTE_STOPS; i++)
        json_array_append_new(palette, json_integer(bandwidth_palette[i]));
    char *headline = report_headline(report);
    json_t *data =
        json_pack("{ss so so so sO}", "headline", headline, "diagnosis", findings_to_json(report->findings),
                  "maps", maps, "palette", palette, "settings", run->settings);
    free(headline);
    return data;
}

/* No '<' may stand inside a script element; in JSON it occurs only in strings, where it has an escape. */
static int put_inside_script(const char *text, size_t length, void *out)
{
    for (size_t i = 0; i < length; i++)
        text[i] == '<' ? fputs("\\u003c", out) : fputc(text[i], out);
    return 0;
}

/* Writes the template up to `marker`, and returns what follows it. */
static const char *put_until(const char *template, const char *marker, FILE *out)
{
    const char *found = strstr(template, marker);
    fwrite(template, 1, (size_t)(found - template), out);
    return found + strlen(marker);
}

bool page_write(FILE *out, const void *report)
{
    const char *rest = put_until(page_html, "/*STYLE*/", out);
    fputs(page_css, out);
    rest = put_until(rest, "/*DATA*/", out);
    json_t *data = page_data(report);
    bool ok = json_dump_callback(data, put_inside_script, out, JSON_COMPACT | JSON_REAL_PRECISION(7)) == 0;
    json_decref(data);
    rest = put_until(rest, "/*SCRIPT*/", out);
    fputs(page_js, out);
    fputs(rest, out);
    return ok;
}
