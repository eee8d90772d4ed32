/* Where an upload goes, and the secrets that let it in. No error from here quotes what the user typed. */
#pragma once

#include "base/error.h"

#define TOKEN_VARIABLE "FABRICMAP_UPLOAD_TOKEN"

typedef struct {
    char *folder; /* the URL without its query or a final slash */
    char *query;  /* from the question mark on, or empty; a signed URL keeps its secret here */
    char *shown;  /* without user, password and query: the only form that may be printed */
    bool url_has_secret;
    char *token; /* or NULL */
} Target;

/* The token comes from the file if one is named, else from the environment. Free it after a failure too. */
bool target_parse(Target *target, const char *url, const char *token_file, Error *error);
/* The URL of a path inside the run's folder. */
char *target_url(const Target *target, const char *path);
void target_free(Target *target);
