/* early_and_late.c: a library that writes in its constructor and in its destructor. */
#include "../scenario.h"

__attribute__((constructor)) static void early(void)
{
    put("constructor", 3);
}

__attribute__((destructor)) static void late(void)
{
    put("destructor", 4);
}
