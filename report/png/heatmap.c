#include "report/png/heatmap.h"

#include "base/alloc.h"
#include "report/png/axis.h"
#include "report/png/font.h"
#include "report/png/legend.h"
#include "report/png/sheet.h"

#include <stdlib.h>

enum { PLOT = 720, BARS = 400, HALF_PLOT = (PLOT - MARGIN) / 2, CAPTION = 2 * MARGIN };

/* Leaves `below` pixels free under the plot, whose place it gives. */
static Canvas draw_plate(const Plate *plate, const char *subject, int below, Box *plot)
{
    const Map *map = field_map(&plate->field);
    Axis senders = axis_of_members(plate, false), receivers = axis_of_members(plate, true);
    int labels = axis_depth(&senders) + LINE;
    *plot = (Box){MARGIN + labels, HEADER + labels, PLOT, PLOT};
    int legend = plot->x + PLOT + MARGIN;

    char *name = map_title(map), *title = xformat("%s%s", subject, name);
    char *remark = xformat("%zu endpoints%s", map_side(map),
                           map_side(map) > PLOT ? "; each cell shows the worst of its pairs" : "");
    Canvas canvas =
        sheet_new(plate->field.report, legend + LEGEND_WIDTH, labels + PLOT + below, title, remark);
    font_draw(&canvas, plot->x + PLOT / 2.0, HEADER + 6, "Receiver", (Style){TEXT, FAINT, 0.5});
    font_draw(&canvas, MARGIN + 6, plot->y + PLOT / 2.0, "Sender", (Style){TEXT, FAINT, 0.5, .upward = true});
    plot_cells(&canvas, *plot, plate);
    plot_findings(&canvas, *plot, plate);
    axis_draw(&canvas, *plot, &senders, false);
    axis_draw(&canvas, *plot, &receivers, true);
    legend_keys(&canvas, legend, legend_bars(&canvas, legend, plot->y, BARS, plate), plate);

    free(remark);
    free(title);
    free(name);
    axis_free(&receivers);
    axis_free(&senders);
    return canvas;
}

Canvas heatmap_draw(const Atlas *atlas, size_t map)
{
    Box plot;
    return draw_plate(&atlas->plates[map][MEASURE_BANDWIDTH], "", 0, &plot);
}

static void draw_side(Canvas *canvas, Box box, const Plate *plate, const char *name, const Run *run)
{
    char *caption = xformat("%s%s%s", name, *run->started ? ", " : "", run->started);
    sheet_text(canvas, box.x, box.y - 14, box.width, caption, TEXT, INK);
    plot_cells(canvas, box, plate);
    free(caption);
}

Canvas heatmap_draw_change(const Atlas *atlas, size_t map)
{
    const Plate *plates = atlas->plates[map];
    Box plot;
    Canvas canvas = draw_plate(&plates[MEASURE_CHANGE], "change in ", CAPTION + HALF_PLOT, &plot);
    Box side = {plot.x, plot.y + PLOT + CAPTION, HALF_PLOT, HALF_PLOT};
    draw_side(&canvas, side, &plates[MEASURE_BEFORE], "Before", atlas->report->comparison->before);
    side.x += HALF_PLOT + MARGIN;
    draw_side(&canvas, side, &plates[MEASURE_BANDWIDTH], "After", atlas->report->run);
    legend_bars(&canvas, plot.x + PLOT + MARGIN, side.y, HALF_PLOT, &plates[MEASURE_BANDWIDTH]);
    return canvas;
}
