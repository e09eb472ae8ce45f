/* call.c: see call.h. */
#include "api/call.h"

#include <stdlib.h>

#include "base/safe_text.h"

locale_t iotide_locale_enter(void)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return plain ? uselocale(plain) : (locale_t)0;
}

void iotide_locale_leave(locale_t before)
{
    if (before)
        freelocale(uselocale(before));
}

bool iotide_api_begin(struct iotide_api_call *call, const char *name,
                      const struct iotide_option *options, const char *const *argv)
{
    *call = (struct iotide_api_call){
        .command = {.name = name, .options = options, .complaint = &call->complaint},
        .locale = iotide_locale_enter()};
    size_t count = 0;
    while (argv && argv[count])
        count++;
    /* The parser reorders the list, so it gets a copy. It does not change the strings. */
    if (!(call->argv = calloc(count + 1, sizeof *call->argv))) {
        iotide_error_set(&call->error, "out of memory");
        return false;
    }
    if (count)
        memcpy(call->argv, argv, count * sizeof *argv);
    return iotide_command_parse(&call->command, call->argv, &call->arguments) == IOTIDE_PARSED;
}

void iotide_api_end(struct iotide_api_call *call, bool done, struct iotide_log_error *error)
{
    if (!done && error) {
        bool is_usage = *call->complaint.message;
        error->fault = is_usage ? IOTIDE_LOG_BAD_USAGE : IOTIDE_LOG_FAILED;
        iotide_safe_copy(error->message, sizeof error->message,
                         is_usage ? call->complaint.message : call->error.message);
    }
    free(call->arguments.options.items);
    free(call->argv);
    iotide_locale_leave(call->locale);
}
