#include "cli/input.h"

#include "base/alloc.h"
#include "base/file.h"
#include "run/folder.h"
#include "run/mpigraph_read.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

/* A run's run.json stands for its folder. */
static char *folder_named_by(const char *path)
{
    if (file_is_folder(path))
        return xstrdup(path);
    const char *slash = strrchr(path, '/');
    if (strcmp(slash ? slash + 1 : path, "run.json") != 0)
        return NULL;
    char *copy = xstrdup(path), *folder = xstrdup(dirname(copy));
    free(copy);
    return folder;
}

bool input_open(Input *input, const char *path, const FabricFiles *files, Error *error)
{
    *input = (Input){.folder = folder_named_by(path)};
    input->run = input->folder ? folder_open(input->folder, error) : mpigraph_read(path, error);
    if (!input->run ||
        !fabric_open(files ? files : &(FabricFiles){0}, input->folder, &input->topology, error)) {
        input_close(input);
        return false;
    }
    if (!input->topology)
        input->topology = fabric_from_slurm(input->run);
    return true;
}

void input_close(Input *input)
{
    run_free(input->run);
    topology_free(input->topology);
    free(input->folder);
    *input = (Input){0};
}
