#include "base/error.h"

#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void error_set(Error *error, const char *format, ...)
{
    Error next;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(next.text, sizeof next.text, format, arguments);
    va_end(arguments);
    *error = next;
}

ExitCode error_print(const char *program, const Error *error, ExitCode code)
{
    char *plain = text_printable(error->text);
    fprintf(stderr, "%s: %s\n", program, plain);
    free(plain);
    return code;
}
