/* One map as a picture that can stand alone in a ticket. */
#pragma once

#include "report/canvas.h"
#include "report/report.h"

Canvas heatmap_draw(const Report *report, size_t map);
