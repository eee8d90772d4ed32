/* cmocka, with the headers that it needs first. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

#define assert_near(value, wanted, tolerance)                                                                \
    assert_true(fabs((double)(value) - (double)(wanted)) <= (tolerance))

#define assert_contains(text, part)                                                                          \
    do {                                                                                                     \
        if (!strstr(text, part))                                                                             \
            fail_msg("'%s' lacks '%s'", text, part);                                                         \
    } while (0)

/* Compares a string that the test owns, and frees it. */
static inline void assert_owned_string(char *text, const char *wanted)
{
    assert_string_equal(text, wanted);
    free(text);
}

/* JSON with single quotes. */
static inline json_t *json_from_quoted(const char *quoted)
{
    char *text = strdup(quoted);
    for (char *quote; (quote = strchr(text, '\''));)
        *quote = '"';
    json_t *json = json_loads(text, 0, NULL);
    assert_non_null(json);
    free(text);
    return json;
}
