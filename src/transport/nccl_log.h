/* NCCL has no call that says which network it chose: it says so only in its log. */
#pragma once

#include <jansson.h>

/* Sets `network` and `gpudirect` in `facts` if the line tells of them. */
void nccl_log_read_line(const char *line, json_t *facts);

/* Has NCCL write its log to memory, unless the user has named a file for it. Call this before NCCL starts. */
void nccl_log_capture(void);

/* Reads the new lines into `facts` and frees their memory. Those that the user's NCCL_DEBUG asked for go on
 * to standard error. */
void nccl_log_drain(json_t *facts);

/* Adds every NCCL_ variable to `settings`: those that the capture changed as the user had them. */
void nccl_log_list_settings(json_t *settings);
