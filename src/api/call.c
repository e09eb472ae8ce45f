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
                      const struct iotide_option *options, const char *const *words)
{
    *call = (struct iotide_api_call){
        .command = {.name = name, .options = options, .complaint = &call->complaint},
        .locale = iotide_locale_enter()};
    size_t count = 0;
    while (words && words[count])
        count++;
    /* The parser rearranges the list, but changes no word. */
    if (!(call->words = calloc(count + 1, sizeof *call->words))) {
        iotide_error_set(&call->error, "out of memory");
        return false;
    }
    if (count)
        memcpy(call->words, words, count * sizeof *words);
    return iotide_command_parse(&call->command, call->words, &call->arguments) == IOTIDE_PARSED;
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
    free(call->words);
    iotide_locale_leave(call->locale);
}
