#include "report/png/plot.h"

#include "base/alloc.h"
#include "report/png/font.h"
#include "report/png/sheet.h"
#include "report/view/grid.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { LABEL_PITCH = 15, LONGEST_LABEL = 260, UNMEASURED = 0xe4e7ec, HATCH = 0xb4bac4, LEAST_FRAME = 7 };
enum { MOST_FRAMED_PAIRS = 4096 };

Box box_cell(Box whole, size_t row, size_t rows, size_t column, size_t columns)
{
    int left = (int)(column * whole.width / columns), right = (int)((column + 1) * whole.width / columns);
    int top = (int)(row * whole.height / rows), bottom = (int)((row + 1) * whole.height / rows);
    return (Box){whole.x + left, whole.y + top, MAX(right - left, 1), MAX(bottom - top, 1)};
}

static void draw_gap(Canvas *canvas, Box box)
{
    canvas_fill(canvas, box, UNMEASURED);
    for (int y = box.y; y < box.y + box.height; y++)
        for (int x = box.x; x < box.x + box.width; x++)
            if ((x + y) % 6 == 0)
                canvas_blend(canvas, x, y, HATCH, 1);
}

static void draw_failure(Canvas *canvas, Box box, Status status)
{
    canvas_fill(canvas, box, status == STATUS_CORRUPT ? COLOUR_CORRUPT : COLOUR_FAILED);
    int side = MIN(box.width, box.height) * 2 / 3;
    int left = box.x + (box.width - side) / 2, top = box.y + (box.height - side) / 2;
    for (int step = 0; side >= 4 && step < side; step++) {
        bool cross = status != STATUS_CORRUPT;
        canvas_blend(canvas, left + step, top + (cross ? step : side / 2), PAPER, 1);
        canvas_blend(canvas, left + (cross ? side - 1 - step : side / 2), top + step, PAPER, 1);
    }
}

void plot_value(Canvas *canvas, Box box, const Plate *plate, Path path, float value)
{
    if (isnan(value)) {
        draw_gap(canvas, box);
    } else if (value_failed(value)) {
        draw_failure(canvas, box, (Status)-value);
    } else if (value < 0) {
        canvas_fill(canvas, box, COLOUR_RECOVERED);
    } else {
        Palette palette = palette_for(plate->field.measure, path);
        canvas_fill(canvas, box, palette_colour(&palette, scale_fraction(plate->scales[path], value)));
    }
}

/* Around a pair, a row or a column, and wide enough to be seen. */
static Box frame_of(Box plot, size_t members, Pair pair)
{
    bool any_row = pair.from == ANY_MEMBER, any_column = pair.to == ANY_MEMBER;
    Box box = box_cell(plot, any_row ? 0 : pair.from, any_row ? 1 : members, any_column ? 0 : pair.to,
                       any_column ? 1 : members);
    int wider = MAX(LEAST_FRAME - box.width, 0) / 2, taller = MAX(LEAST_FRAME - box.height, 0) / 2;
    return (Box){box.x - wider, box.y - taller, box.width + 2 * wider, box.height + 2 * taller};
}

/* One pixel among a million is easily missed. */
static void enlarge_outliers(Canvas *canvas, Box box, const Plate *plate)
{
    size_t members = map_side(field_map(&plate->field));
    for (Path path = 0; path < PATH_COUNT && box.width / members < LEAST_FRAME; path++) {
        const PathSummary *summary = &plate->summary.paths[path];
        for (size_t i = summary->outliers; i-- > 0;)
            plot_value(canvas, frame_of(box, members, summary->worst[i].pair), plate, path,
                       summary->worst[i].value);
    }
}

void plot_cells(Canvas *canvas, Box box, const Plate *plate)
{
    Grid grid = grid_reduce(plate, (size_t)box.width);
    uint32_t *hosts = field_hosts(&plate->field);
    int gap = box.width / grid.side >= 12;
    for (size_t row = 0; row < grid.side; row++) {
        for (size_t column = 0; column < grid.side; column++) {
            GridCell cell = grid.cells[row * grid.side + column];
            Box place = box_cell(box, row, grid.side, column, grid.side);
            place.width -= gap;
            place.height -= gap;
            if (row == column && isnan(cell.worst))
                canvas_fill(canvas, place, COLOUR_DIAGONAL);
            else
                plot_value(canvas, place, plate, path_between(hosts, cell.from, cell.to), cell.worst);
        }
    }
    enlarge_outliers(canvas, box, plate);
    free(hosts);
    free(grid.cells);
}

/* A frame around each of a great many small cells would hide them. Their pattern shows by itself. */
static bool worth_framing(const Finding *finding, size_t map, int cell_pixels)
{
    size_t marks = 0;
    for (size_t i = 0; i < finding->mark_count; i++)
        marks += finding->marks[i].map == map;
    return marks <= (cell_pixels >= 2 * LEAST_FRAME ? MOST_FRAMED_PAIRS : 8);
}

void plot_findings(Canvas *canvas, Box box, const Plate *plate)
{
    const Findings *findings = plate->field.report->findings;
    size_t map = plate->field.map, members = map_side(field_map(&plate->field));
    for (const Finding *finding = findings->items; finding < findings->items + findings->count; finding++) {
        if (!worth_framing(finding, map, (int)(box.width / members)))
            continue;
        for (const Mark *mark = finding->marks; mark < finding->marks + finding->mark_count; mark++)
            if (mark->map == map)
                canvas_outline(canvas, frame_of(box, members, mark->pair), 2, finding_colour(finding));
    }
}

Axis axis_new(size_t count)
{
    return (Axis){xcalloc(count, sizeof(char *)), xcalloc(count, sizeof(bool)), count};
}

Axis axis_of_members(const Plate *plate, bool receivers)
{
    const Report *report = plate->field.report;
    const Map *map = field_map(&plate->field);
    Axis axis = axis_new(map_side(map));
    for (size_t member = 0; member < axis.count; member++)
        axis.names[member] = map_endpoint(report->run, map, member)->name;
    for (size_t i = 0; i < report->findings->count; i++) {
        const Finding *finding = &report->findings->items[i];
        if (finding->kind != KIND_ENDPOINT && finding->kind != KIND_HOST && finding->kind != KIND_PAIR)
            continue;
        for (const Mark *mark = finding->marks; mark < finding->marks + finding->mark_count; mark++) {
            Pair pair = receivers ? (Pair){mark->pair.to, mark->pair.from} : mark->pair;
            if (mark->map == plate->field.map && finding->change != CHANGE_FIXED && pair.from != ANY_MEMBER &&
                (pair.to == ANY_MEMBER || finding->kind == KIND_PAIR))
                axis.blamed[pair.from] = true;
        }
    }
    return axis;
}

void axis_free(Axis *axis)
{
    free(axis->names);
    free(axis->blamed);
}

int axis_depth(const Axis *axis)
{
    double widest = 0;
    for (size_t i = 0; i < axis->count; i++)
        widest = fmax(widest, font_width(axis->names[i], SMALL_TEXT));
    return (int)fmin(widest, LONGEST_LABEL) + 12;
}

void axis_draw(Canvas *canvas, Box box, const Axis *axis, bool above)
{
    size_t length = (size_t)(above ? box.width : box.height);
    bool *taken = xcalloc(length + LABEL_PITCH, sizeof *taken);
    for (int blamed = 1; blamed >= 0; blamed--) {
        for (size_t i = 0; i < axis->count; i++) {
            int middle = (int)((2 * i + 1) * length / (2 * axis->count));
            if (axis->blamed[i] != blamed || taken[middle] || taken[middle + LABEL_PITCH - 1])
                continue;
            memset(taken + middle, true, LABEL_PITCH);
            const char *label = axis->names[i];
            label += strlen(label) - MIN(strlen(label), LONGEST_LABEL);
            while (font_width(label, SMALL_TEXT) > LONGEST_LABEL)
                label++;
            Style style = {SMALL_TEXT, blamed ? ALERT : INK, above ? 0 : 1, blamed, above};
            font_draw(canvas, box.x + (above ? middle : -8), box.y + (above ? -8 : middle), label, style);
        }
    }
    free(taken);
}
