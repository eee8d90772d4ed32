/* fabricmap's command line. */
#pragma once

#include "cli/judge.h"
#include "engine/settings.h"

enum { MOST_OPTION_GROUPS = 16 };

typedef struct {
    Settings settings;
    JudgeSettings judge;
    const char *output;
    OptionGroup groups[MOST_OPTION_GROUPS];
    Command command;
    Arguments arguments;
} Request;

/* `request` must stay where it is: its option groups point into it. */
bool request_parse(Request *request, int argc, char **argv, Error *error);
