/* fabricmap-report upload */
#include "report/upload/upload.h"
#include "base/alloc.h"
#include "cli/report/subcommand.h"

static UploadSettings settings;

static const OptionGroup groups[] = {{"Upload", upload_options, &settings}};

static ExitCode upload(char **inputs, Error *error)
{
    settings.url = inputs[1];
    return upload_folder(&settings, inputs[0], stdout, error);
}

const Subcommand upload_subcommand = {
    "upload",
    2,
    {PROGRAM, "upload RUN URL [OPTIONS]",
     "Sends the files of a run's or a report's folder with HTTP PUT, as URL/run.json and so on.", groups,
     COUNT_OF(groups)},
    upload,
};
