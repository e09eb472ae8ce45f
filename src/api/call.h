/* call.h: what every function of iotide/log.h does before and after its work: it switches to the
 * C locale, parses its options, and copies any error out to the caller. */
#ifndef IOTIDE_API_CALL_H
#define IOTIDE_API_CALL_H

#include <locale.h>

#include "api/options/flags.h"
#include "iotide/log.h"
#include "model/job.h"

struct iotide_log {
    struct iotide_job *job;
    const char *name;     /* for messages */
    _Atomic size_t users; /* reference count: its owner, and each stream */
};

/* Gives the calling thread the C locale, since the program's may write 1,5 for 1.5. */
locale_t iotide_locale_enter(void);
void iotide_locale_leave(locale_t before);

struct iotide_api_call {
    struct iotide_command command;
    struct iotide_arguments arguments;
    struct iotide_error error, complaint; /* a complaint reports bad usage */
    locale_t locale;
    char **argv;
};

/* Parses `argv` as the command would. Returns false on bad usage. End the call in either case. */
bool iotide_api_begin(struct iotide_api_call *call, const char *name,
                      const struct iotide_option *options, const char *const *argv);
/* Unless the call is `done`, copies its complaint, or else its error, to `error`. */
void iotide_api_end(struct iotide_api_call *call, bool done, struct iotide_log_error *error);

#endif
