#include "report/heatmap.h"

#include "base/alloc.h"
#include "base/units.h"
#include "report/font.h"
#include "report/grid.h"
#include "report/palette.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_CELLS = 1024, PLOT_PIXELS = 720, MARGIN = 28, HEADER = 100, LEGEND = 190, LINE = 22 };
enum { LABEL_HEIGHT = 10, LABEL_PITCH = 15, LONGEST_LABEL = 260, FINDINGS_LISTED = 8 };
enum { PAPER = 0xffffff, INK = 0x1c2330, FAINT = 0x5d6675, ALERT = 0xd01c1c };
enum { DIAGONAL = 0xe9ebef, UNMEASURED = 0xb4bac4, FAILED = 0x101010 };

typedef struct {
    const Report *report;
    const Map *map;
    size_t index;
    Grid grid;
    Canvas canvas;
    Box plot;
    int cell;        /* pixels a side */
    bool *blamed[2]; /* rows, columns */
} Sheet;

static const char *label_of(const Sheet *sheet, size_t member)
{
    return map_endpoint(sheet->report->run, sheet->map, member)->name;
}

/* Without a value a cell is hatched or crossed, so that it cannot be read as a colour of the scale. */
static void draw_mark(Canvas *canvas, Box box, Status status)
{
    canvas_fill(canvas, box,
                status == STATUS_UNMEASURED ? UNMEASURED
                : status == STATUS_CORRUPT  ? ALERT
                                            : FAILED);
    for (int y = 0; box.width >= 5 && y < box.height; y++) {
        for (int x = 0; x < box.width; x++) {
            bool hatch = (box.x + x + box.y + y) % 6 == 0, cross = x == y || x + y == box.width - 1;
            if (status == STATUS_UNMEASURED ? hatch : cross)
                canvas_blend(canvas, box.x + x, box.y + y, PAPER, 1);
        }
    }
}

static void draw_cells(Sheet *sheet)
{
    const Grid *grid = &sheet->grid;
    int size = sheet->cell - (sheet->cell >= 12);
    for (size_t row = 0; row < grid->side; row++) {
        for (size_t column = 0; column < grid->side; column++) {
            size_t at = row * grid->side + column;
            Box box = {sheet->plot.x + (int)column * sheet->cell, sheet->plot.y + (int)row * sheet->cell,
                       size, size};
            if (grid->statuses[at] == STATUS_OK && !isnan(grid->values[at]))
                canvas_fill(&sheet->canvas, box,
                            palette_colour(bandwidth_palette, grid->values[at] / grid->top));
            else if (row == column && grid->statuses[at] == STATUS_UNMEASURED)
                canvas_fill(&sheet->canvas, box, DIAGONAL);
            else
                draw_mark(&sheet->canvas, box,
                          grid->statuses[at] == STATUS_OK ? STATUS_UNMEASURED : grid->statuses[at]);
        }
    }
}

static int offset_of(const Sheet *sheet, size_t member)
{
    return (int)(member / sheet->grid.block) * sheet->cell;
}

static void frame_mark(Sheet *sheet, Pair pair)
{
    Box box = sheet->plot;
    if (pair.from != ANY_MEMBER)
        box = (Box){box.x, box.y + offset_of(sheet, pair.from), box.width, sheet->cell};
    if (pair.to != ANY_MEMBER)
        box = (Box){box.x + offset_of(sheet, pair.to), box.y, sheet->cell, box.height};
    if ((pair.from == ANY_MEMBER) != (pair.to == ANY_MEMBER))
        sheet->blamed[pair.from == ANY_MEMBER][pair.from == ANY_MEMBER ? pair.to : pair.from] = true;
    canvas_outline(&sheet->canvas, box, sheet->cell >= 6 ? 2 : 1, ALERT);
}

static void draw_findings(Sheet *sheet, int list_top)
{
    const Findings *findings = sheet->report->findings;
    for (size_t i = 0; i < findings->count; i++) {
        const Finding *finding = &findings->items[i];
        for (const Mark *mark = finding->marks; mark < finding->marks + finding->mark_count; mark++)
            if (mark->map == sheet->index)
                frame_mark(sheet, mark->pair);
        char *line = i < FINDINGS_LISTED ? xformat("%zu. %s", i + 1, finding->summary)
                                         : xformat("and %zu more", findings->count - i);
        double height = fmin(11, (sheet->canvas.width - 2 * MARGIN) / font_width(line, 1));
        if (i <= FINDINGS_LISTED)
            font_draw(&sheet->canvas, MARGIN, list_top + (int)i * LINE, line, (Style){height, ALERT});
        free(line);
    }
}

/* Where not all labels fit, the blamed members come first. */
static void draw_labels(Sheet *sheet, bool columns)
{
    bool *taken = xcalloc((size_t)sheet->plot.width + 2 * LABEL_PITCH, sizeof *taken);
    for (int blamed = 1; blamed >= 0; blamed--) {
        for (size_t member = 0; member < map_side(sheet->map); member++) {
            int middle = offset_of(sheet, member) + sheet->cell / 2;
            if (sheet->blamed[columns][member] != blamed || taken[middle] || taken[middle + LABEL_PITCH - 1])
                continue;
            memset(taken + middle, true, LABEL_PITCH);
            const char *label = label_of(sheet, member);
            while (font_width(label, LABEL_HEIGHT) > LONGEST_LABEL)
                label++;
            Style style = {LABEL_HEIGHT, blamed ? ALERT : INK, columns ? 0 : 1, blamed, columns};
            font_draw(&sheet->canvas, sheet->plot.x + (columns ? middle : -8),
                      sheet->plot.y + (columns ? -8 : middle), label, style);
        }
    }
    free(taken);
}

/* 1, 2 or 5 times a power of ten, for three to seven ticks. */
static double tick_step(double top)
{
    double power = pow(10, floor(log10(top / 3)));
    return power * (top / power >= 15 ? 5 : top / power >= 7 ? 2 : 1);
}

static void draw_legend(Sheet *sheet)
{
    Canvas *canvas = &sheet->canvas;
    Box bar = {sheet->plot.x + sheet->plot.width + MARGIN, sheet->plot.y, 20, 300};
    Style text = {LABEL_HEIGHT, INK};
    font_draw(canvas, bar.x, bar.y - 20, "Bandwidth", (Style){LABEL_HEIGHT, INK, .bold = true});
    for (int y = 0; y < bar.height; y++)
        canvas_fill(canvas, (Box){bar.x, bar.y + y, bar.width, 1},
                    palette_colour(bandwidth_palette, 1 - y / (bar.height - 1.0)));
    double top = sheet->grid.top, step = top > 0 ? tick_step(top) : 0;
    for (int tick = 0; top > 0 && tick * step <= top; tick++) {
        int y = bar.y + (int)lround((bar.height - 1) * (1 - tick * step / top));
        canvas_fill(canvas, (Box){bar.x + bar.width, y, 5, 1}, INK);
        font_draw(canvas, bar.x + bar.width + 10, y, format_rate(tick * step).text, text);
    }
    static const char *const keys[] = {"not measured", "same endpoint", "no answer", "finding", "wrong data"};
    for (Status key = 0; key < COUNT_OF(keys); key++) {
        Box box = {bar.x + 2, bar.y + bar.height + MARGIN + (int)key * (LINE + 4), 16, 16};
        if (key == STATUS_OK)
            canvas_fill(canvas, box, DIAGONAL);
        else if (key == STATUS_ERROR)
            canvas_outline(canvas, box, 2, ALERT);
        else
            draw_mark(canvas, box, key);
        font_draw(canvas, bar.x + bar.width + 10, box.y + 8, keys[key], text);
    }
}

static void draw_header(Sheet *sheet)
{
    const Run *run = sheet->report->run;
    char *map = map_title(sheet->map), *headline = report_headline(sheet->report);
    char *title = xformat("fabricmap: %s", map);
    char *about =
        xformat("%s. %zu endpoints%s%s%s", headline, map_side(sheet->map), *run->started ? ", " : "",
                run->started, sheet->grid.block > 1 ? ". Each cell shows the worst of its pairs" : "");
    font_draw(&sheet->canvas, MARGIN, MARGIN + 6, title, (Style){17, INK, .bold = true});
    font_draw(&sheet->canvas, MARGIN, MARGIN + 36, about, (Style){11, FAINT});
    Box plot = sheet->plot;
    font_draw(&sheet->canvas, plot.x + plot.width / 2.0, HEADER - 4, "Receiver", (Style){11, FAINT, 0.5});
    font_draw(&sheet->canvas, MARGIN, plot.y + plot.height / 2.0, "Sender",
              (Style){11, FAINT, 0.5, .upward = true});
    free(about);
    free(title);
    free(headline);
    free(map);
}

Canvas heatmap_draw(const Report *report, size_t map)
{
    Sheet sheet = {report, &report->run->maps[map], map};
    size_t members = map_side(sheet.map);
    sheet.grid = grid_reduce(report->run, sheet.map, MOST_CELLS);
    sheet.cell = (int)((PLOT_PIXELS + sheet.grid.side - 1) / sheet.grid.side);
    double label_width = 0;
    for (size_t member = 0; member < members; member++)
        label_width =
            fmin(fmax(label_width, font_width(label_of(&sheet, member), LABEL_HEIGHT)), LONGEST_LABEL);
    int side = sheet.cell * (int)sheet.grid.side, labels = (int)label_width + 24;
    sheet.plot = (Box){MARGIN + labels, HEADER + labels, side, side};
    int list_top = sheet.plot.y + side + MARGIN,
        lines = (int)fmin((double)report->findings->count, FINDINGS_LISTED + 1);
    sheet.canvas = canvas_new(sheet.plot.x + side + LEGEND, list_top + lines * LINE, PAPER);
    sheet.blamed[0] = xcalloc(2 * members, sizeof(bool));
    sheet.blamed[1] = sheet.blamed[0] + members;

    draw_header(&sheet);
    draw_cells(&sheet);
    draw_findings(&sheet, list_top);
    draw_labels(&sheet, false);
    draw_labels(&sheet, true);
    draw_legend(&sheet);
    free(sheet.blamed[0]);
    grid_free(&sheet.grid);
    return sheet.canvas;
}
