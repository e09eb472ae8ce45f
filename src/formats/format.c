#include "formats/format.h"

#include <strings.h>

#include "base/output_file.h"

const struct iotide_format *iotide_format_named(const char *name)
{
    const struct iotide_format *const *format = iotide_formats;
    while (*format && strcasecmp((*format)->name, name) != 0)
        format++;
    return *format;
}

const struct iotide_format *iotide_format_for_extension(const char *path)
{
    const char *dot = strrchr(path, '.');
    for (const struct iotide_format *const *format = iotide_formats; dot && *format; format++)
        if ((*format)->write && strcasecmp((*format)->extension, dot) == 0)
            return *format;
    return NULL;
}

int iotide_job_save(const struct iotide_job *job, const struct iotide_format *format,
                    const char *path, const struct iotide_save_options *options,
                    struct iotide_error *error)
{
    struct iotide_output_file file;
    if (iotide_output_open(&file, path, options->mode, options->replace, error) < 0)
        return -1;
    struct iotide_output output = {path, file.stream, options->tell};
    if (format->write(job, &output, error) < 0) {
        iotide_output_discard(&file);
        return -1;
    }
    return iotide_output_commit(&file, error);
}
