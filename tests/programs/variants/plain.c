/* plain.c: an ordinary program, to be built and linked in unusual ways. It writes seven blocks to
 * "posix", five to "stream", which it never closes, and one to "last" in a destructor.
 */
#include "../scenario.h"

__attribute__((destructor)) static void late(void)
{
    put("last", 1);
}

int main(void)
{
    put("posix", 7);
    char *block = calloc(1, BLOCK);
    FILE *stream = fopen("stream", "w");
    MUST(block && stream);
    for (int i = 0; i < 5; i++)
        MUST(fwrite(block, BLOCK, 1, stream) == 1);
    free(block);
    return 0;
}
