/* libibverbs, loaded at run time. Posting and polling are inline in its header, and need no symbol. */
#pragma once

#include "base/library.h"

#include <infiniband/verbs.h>

/* The header wraps these in macros that would link the library. */
#undef ibv_query_port
#undef ibv_get_device_list

/* clang-format off */
#define VERBS_FUNCTIONS(EACH) \
    EACH(ibv_get_device_list) EACH(ibv_free_device_list) EACH(ibv_get_device_name) \
    EACH(ibv_open_device) EACH(ibv_close_device) \
    EACH(ibv_query_device) EACH(ibv_query_port) EACH(ibv_query_pkey) \
    EACH(ibv_alloc_pd) EACH(ibv_dealloc_pd) EACH(ibv_reg_mr_iova2) EACH(ibv_dereg_mr) \
    EACH(ibv_create_cq) EACH(ibv_destroy_cq) EACH(ibv_wc_status_str) \
    EACH(ibv_create_qp) EACH(ibv_modify_qp) EACH(ibv_destroy_qp)
/* clang-format on */

typedef struct {
    VERBS_FUNCTIONS(LIBRARY_FIELD)
    LIBRARY_FIELD(ibv_reg_dmabuf_mr) /* NULL before rdma-core 34 */
} Verbs;

extern Verbs verbs;

bool verbs_load(Error *error);
