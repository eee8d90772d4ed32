#include "report/report.h"

#include "base/alloc.h"
#include "base/file.h"
#include "report/comparison_json.h"
#include "report/findings_json.h"
#include "report/heatmap.h"
#include "report/page.h"
#include "run/manifest.h"

#include <stdlib.h>

char *report_headline(const Report *report)
{
    size_t count = report->findings->count;
    if (report->findings->verdict == VERDICT_INCOMPLETE)
        return count ? xformat("Incomplete, %zu fault%s found so far", count, text_plural(count))
                     : xstrdup("Incomplete, no fault found so far");
    return count ? xformat("%zu fault%s found", count, text_plural(count))
                 : xstrdup("Healthy: no fault found");
}

static bool write_heatmap(const Report *report, size_t map, const char *folder, Error *error)
{
    char *stem = map_file_stem(report->run, map), *name = xformat("%s.png", stem);
    Canvas canvas = heatmap_draw(report, map);
    bool ok = file_replace(folder, name, canvas_write_png, &canvas, error);
    canvas_free(&canvas);
    free(name);
    free(stem);
    return ok;
}

bool report_write(const Report *report, const char *folder, Error *error)
{
    json_t *findings = findings_to_json(report->findings);
    if (report->comparison)
        json_object_set_new(findings, "comparison", comparison_to_json(report->comparison));
    bool ok = file_replace(folder, "findings.json", json_write_indented, findings, error) &&
              file_replace(folder, "index.html", page_write, report, error);
    json_decref(findings);
    for (size_t map = 0; ok && map < report->run->map_count; map++)
        ok = write_heatmap(report, map, folder, error);
    return ok;
}
