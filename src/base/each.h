/* A loop over an array. */
#pragma once

/* Points `item` at each element. An empty array may be NULL, to which C does not allow adding even 0. */
/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot stand in parentheses. */
#define FOR_EACH(type, item, items, count)                                                                   \
    for (type *item = (items); (count) > 0 && item < (items) + (count); item++)
/* NOLINTEND(bugprone-macro-parentheses) */
