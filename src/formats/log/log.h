/* log.h: iotide's own log format, which stores a job without loss. */
#ifndef IOTIDE_FORMATS_LOG_LOG_H
#define IOTIDE_FORMATS_LOG_LOG_H

#include "formats/format.h"

extern const struct iotide_format iotide_format_log;

#endif
