#include "report/png/pictures.h"

#include "base/alloc.h"
#include "base/file.h"
#include "report/png/heatmap.h"
#include "report/png/rails.h"

#include <stdlib.h>
#include <string.h>

/* With more maps than this, a sweep has one picture, and the paths inside a host have none. */
enum { MOST_MAPS_DRAWN = 32 };

/* Takes the canvas and the name over. */
static bool save(Canvas canvas, char *name, const char *folder, Error *error)
{
    bool ok = file_replace(folder, name, canvas_write_png, &canvas, error);
    canvas_free(&canvas);
    free(name);
    return ok;
}

static bool write_map(const Atlas *atlas, size_t map, const char *folder, Error *error)
{
    char *stem = map_file_stem(atlas->report->run, map);
    bool ok = save(heatmap_draw(atlas, map), xformat("%s.png", stem), folder, error) &&
              (!atlas->plates[map][MEASURE_CHANGE].exists ||
               save(heatmap_draw_change(atlas, map), xformat("%s-change.png", stem), folder, error));
    free(stem);
    return ok;
}

/* Does nothing unless the sweep is the first of several rails in its layer. */
static bool write_rails(const Atlas *atlas, size_t sweep, const char *folder, Error *error)
{
    const Run *run = atlas->report->run;
    size_t lead = atlas->sweeps[sweep].lead, rails[RAILS_MOST_DRAWN], count = 0;
    const char *layer = run->maps[lead].layer;
    for (size_t i = 0; i < atlas->sweep_count && count < RAILS_MOST_DRAWN; i++)
        if (atlas->sweeps[i].is_rail && strcmp(run->maps[atlas->sweeps[i].lead].layer, layer) == 0)
            rails[count++] = i;
    if (count < 2 || rails[0] != sweep)
        return true;
    /* The stem begins with the layer, made safe for a file's name. */
    char *stem = map_file_stem(run, lead), *name = xformat("%.*s-rails.png", (int)strlen(layer), stem);
    free(stem);
    return save(rails_draw(atlas, rails, count), name, folder, error);
}

bool pictures_write(const Atlas *atlas, const char *folder, Error *error)
{
    bool ok = true, all = atlas->report->run->map_count <= MOST_MAPS_DRAWN;
    for (size_t i = 0; ok && i < atlas->sweep_count; i++) {
        const Sweep *sweep = &atlas->sweeps[i];
        for (const size_t *map = sweep->maps; ok && map < sweep->maps + sweep->count; map++)
            if (all || (*map == sweep->lead && !sweep->local))
                ok = write_map(atlas, *map, folder, error);
        ok = ok && write_rails(atlas, i, folder, error);
    }
    return ok;
}
