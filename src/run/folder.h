/* A run's folder on disk. */
#pragma once

#include "run/run.h"

/* Tells early, and without making anything, whether folder_create is bound to fail. */
bool folder_check(const char *wanted, Error *error);

/* Makes a folder for a new run: `wanted`, unless it holds a run, or with NULL a new one named by the time.
 * Returns its path. */
char *folder_create(const char *wanted, Error *error);

/* Writes every matrix, blank where the map has none yet, and then run.json. */
bool folder_save(const Run *run, const char *folder, Error *error);
bool folder_save_manifest(const Run *run, const char *folder, Error *error);

/* Gives each map the matrices that the folder holds, in place of its own. */
bool folder_map_matrices(Run *run, const char *folder, Error *error);

Run *folder_open(const char *folder, Error *error);
