/* Sends a run's files to a web server, each with a PUT under one URL. It changes nothing in the run. */
#pragma once

#include "base/options.h"

typedef struct {
    const char *url; /* or NULL for no upload */
    const char *token_file, *ca_file;
    double seconds;
} UploadSettings;

/* All but the URL. None of them is saved with a run. */
extern const Option upload_options[];

/* Finds what can be wrong before any request: the URL, the token, the authority's file, libcurl. */
ExitCode upload_check(const UploadSettings *settings, Error *error);

/* Tells `out` of a success. After a failure on the way, the error ends with the command that tries again. */
ExitCode upload_folder(const UploadSettings *settings, const char *folder, FILE *out, Error *error);
