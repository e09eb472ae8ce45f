/* fuzz_pals.c: the file in which PALS describes a launch. */
#include <stdlib.h>

#include "base/fixed_text.h"
#include "harness.h"
#include "spool/pals.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char variable[256];
    iotide_join(variable, sizeof variable, "PALS_APINFO=", fuzz_input(data, size)->path);
    int64_t rank_count = iotide_pals_size((char *[]){variable, "PALS_RANKID=2", NULL}, 2);
    if (rank_count != -1 && rank_count <= 2)
        abort();
    return 0;
}
