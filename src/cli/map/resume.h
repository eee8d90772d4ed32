/* Going on with a run that was cut short. */
#pragma once

#include "cli/map/request.h"

/* Opens the run of --resume, and takes from it the settings that were not typed. Refuses different ones. */
Run *resume_open(Request *request, Error *error);

/* Prints the command that finishes the run in `folder` without the `silent` hosts. */
void resume_print_command(const Request *request, const char *folder, const Strings *silent);
