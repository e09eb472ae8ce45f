/* fuzz_recipes.c: the string in CALI_CONFIG. What parses must mean the same when written again. */
#include <stdlib.h>

#include "harness.h"
#include "spool/cali_config/config.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct iotide_config config = {.takes_extras = size % 2}, again = {0};
    struct iotide_error error = {""};
    char *text = strndup((const char *)data, size < 1024 ? size : 1024), *first = NULL,
         *second = NULL;
    /* Compiling a pattern is libc's work, and takes as long as its user asks for. */
    if (!text || (strstr(text, "regex") && strpbrk(text, "{+\\"))) {
        free(text);
        return 0;
    }
    if (iotide_config_add(&config, text, &error) < 0) {
        if (!*error.message || config.recipes.count)
            abort();
    } else if (!(first = iotide_config_text(&config)) ||
               (strlen(first) <= IOTIDE_LONGEST_CONFIG &&
                (iotide_config_add(&again, first, &error) < 0 ||
                 !(second = iotide_config_text(&again)) || strcmp(first, second) != 0))) {
        abort();
    }
    iotide_config_free(&config);
    iotide_config_free(&again);
    free(text);
    free(first);
    free(second);
    return 0;
}
