/* A heatmap's cells, labels and frames. */
#pragma once

#include "report/png/canvas.h"
#include "report/view/atlas.h"

/* Without a value a cell is hatched or crossed, so that it cannot be read as a colour of the scale. */
void plot_value(Canvas *canvas, Box box, const Plate *plate, Path path, float value);

void plot_cells(Canvas *canvas, Box box, const Plate *plate);

/* Frames the pairs that findings explain. */
void plot_findings(Canvas *canvas, Box box, const Plate *plate);

/* The names along an axis. */
typedef struct {
    const char **names;
    bool *blamed;
    size_t count;
} Axis;

Axis axis_new(size_t count);
Axis axis_of_members(const Plate *plate, bool receivers);
void axis_free(Axis *axis);

/* How many pixels the labels need. */
int axis_depth(const Axis *axis);

/* To the left of the box, or above it. Where not all labels fit, the blamed ones come first. */
void axis_draw(Canvas *canvas, Box box, const Axis *axis, bool above);

/* The box of cell (row, column) where `whole` is divided evenly; at least a pixel each way. */
Box box_cell(Box whole, size_t row, size_t rows, size_t column, size_t columns);
