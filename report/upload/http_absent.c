/* A build without libcurl. */
#include "report/upload/http.h"

Http *http_open(Error *error)
{
    error_set(error, "this build cannot upload: it was made without libcurl");
    return NULL;
}

HttpResult http_send(Http *http, const HttpRequest *request)
{
    (void)http, (void)request;
    return (HttpResult){0};
}

void http_close(Http *http)
{
    (void)http;
}
