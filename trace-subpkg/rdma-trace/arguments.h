/* SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB */
/* Values that the options of several commands take. */
#ifndef RDMA_TRACE_ARGUMENTS_H
#define RDMA_TRACE_ARGUMENTS_H

#include <stdbool.h>

#include <glib.h>

/* The words of all the values, parted by commas or spaces. values may be NULL. */
char **split_words(char **values);
/* The pid_t of each --pid, once; a thread stands for its process. NULL after a usage error. */
GArray *pids_from_words(char **lists);
/* Such as "2.5" or "3 s". False if it is no number from least to most. */
bool seconds_from_text(const char *text, double least, double most, double *seconds);

#endif
