/* path_filter.h: applies the INCLUDE, EXCLUDE and TRACE_FILES settings to a path.
 *
 * The user and the program may reach one file through different symbolic links. So a path and a
 * pattern are compared with the links in both resolved, and by their text only if no pattern
 * matches in that way. A process that has no patterns pays nothing for this.
 */
#ifndef IOTIDE_RECORDER_STATE_PATH_FILTER_H
#define IOTIDE_RECORDER_STATE_PATH_FILTER_H

#include "recorder/state/recorder.h"

enum iotide_path_verdict {
    IOTIDE_PATH_EXCLUDED,
    IOTIDE_PATH_INCLUDED,
    IOTIDE_PATH_INCLUDED_BY_LINK, /* the deciding pattern does not match the path's text */
};

enum iotide_path_verdict iotide_filter_path(const struct iotide_recorder *recorder,
                                            const char *path, size_t length);
bool iotide_filter_traces(const struct iotide_recorder *recorder, const char *path);

#endif
