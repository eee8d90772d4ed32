/* Single HTTP requests, through libcurl. Nothing that a server says is passed on but its status: an answer
 * can echo the request's secrets. */
#pragma once

#include "base/error.h"

#include <stdio.h>

typedef struct Http Http;

typedef struct {
    const char *method, *url;
    const char *token;   /* a bearer token, or NULL */
    const char *ca_file; /* or NULL for the system's authorities */
    FILE *body;          /* or NULL */
    long long body_bytes;
    const char *content_type;
    double seconds; /* the most that it may take */
} HttpRequest;

typedef struct {
    long status;        /* 0 if no whole answer came */
    bool may_pass;      /* such a failure is worth another try */
    double retry_after; /* the seconds that the server asks for, or 0 */
    Error cause;        /* without an answer, why */
} HttpResult;

/* Loads libcurl. Requests on one Http share a connection. */
Http *http_open(Error *error);
HttpResult http_send(Http *http, const HttpRequest *request);
void http_close(Http *http);
