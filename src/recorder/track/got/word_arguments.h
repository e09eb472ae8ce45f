/* word_arguments.h: one handler for many functions whose arguments are all integers or pointers.
 *
 * Each argument is passed as one 64-bit word. If the argument is an int, the upper half of its word
 * is undefined. Nothing here locks or allocates.
 */
#ifndef IOTIDE_RECORDER_TRACK_GOT_WORD_ARGUMENTS_H
#define IOTIDE_RECORDER_TRACK_GOT_WORD_ARGUMENTS_H

#include "recorder/track/got/hook.h"

enum { IOTIDE_MOST_WORDS = 12 };

#define IOTIDE_WORDS_1(type) type w0
#define IOTIDE_WORDS_2(type) IOTIDE_WORDS_1(type), type w1
#define IOTIDE_WORDS_3(type) IOTIDE_WORDS_2(type), type w2
#define IOTIDE_WORDS_4(type) IOTIDE_WORDS_3(type), type w3
#define IOTIDE_WORDS_5(type) IOTIDE_WORDS_4(type), type w4
#define IOTIDE_WORDS_6(type) IOTIDE_WORDS_5(type), type w5
#define IOTIDE_WORDS_7(type) IOTIDE_WORDS_6(type), type w6
#define IOTIDE_WORDS_8(type) IOTIDE_WORDS_7(type), type w7
#define IOTIDE_WORDS_9(type) IOTIDE_WORDS_8(type), type w8
#define IOTIDE_WORDS_10(type) IOTIDE_WORDS_9(type), type w9
#define IOTIDE_WORDS_11(type) IOTIDE_WORDS_10(type), type w10
#define IOTIDE_WORDS_12(type) IOTIDE_WORDS_11(type), type w11

/* Calls the real function with all twelve words. It ignores those beyond its own arguments. */
static inline int iotide_forward(const struct iotide_import *import, const uintptr_t *w)
{
    return ((int (*)(IOTIDE_WORDS_12(uintptr_t)))import->real)(
        w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11]);
}

/* Defines a hook that calls `handler(import, words, ...)` with its `count` arguments. */
#define IOTIDE_GOT_HOOK_BY_ARGS(family, name, count, handler, ...)                      \
    IOTIDE_GOT_HOOK(family, int, name, (IOTIDE_WORDS_##count(uintptr_t)))               \
    {                                                                                   \
        struct iotide_import import = iotide_import();                                  \
        return handler(&import, (uintptr_t[IOTIDE_MOST_WORDS]){IOTIDE_WORDS_##count()}, \
                       __VA_ARGS__);                                                    \
    }

#endif
