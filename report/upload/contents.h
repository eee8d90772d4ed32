/* Which of a folder's files belong to the run. With `--output .` it holds the user's other files too. */
#pragma once

#include "base/text.h"

/* Paths inside the folder, or none if it holds neither a run nor a report. run.json comes last, so that its
 * arrival means that all has arrived. */
Strings contents_list(const char *folder);

const char *content_type(const char *path);
