#include "transport/verbs/library.h"

#include "base/alloc.h"

#define SYMBOL(function) LIBRARY_SYMBOL(Verbs, function)

Verbs verbs;

bool verbs_load(Error *error)
{
    static const Symbol symbols[] = {
        {"ibv_reg_dmabuf_mr", offsetof(Verbs, ibv_reg_dmabuf_mr), .optional = true}, VERBS_FUNCTIONS(SYMBOL)};
    return library_load("libibverbs.so.1", symbols, COUNT_OF(symbols), &verbs, error);
}
