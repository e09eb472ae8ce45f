#include "cli/recording/preload.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/fixed_text.h"

#define SEPARATORS ": "

static int set_from(struct iotide_buffer *value, const char *name)
{
    iotide_buffer_u8(value, 0);
    int result = value->failed ? -1 : setenv(name, (const char *)value->bytes, 1);
    iotide_buffer_free(value);
    return result;
}

/* Ours goes last, for a sanitizer or an allocator may need to be first; and it goes in once, in
 * place of any other copy that the site preloads. */
static int set_preload(const char *library)
{
    struct iotide_buffer list = {0};
    const char *others = getenv("LD_PRELOAD");
    while (others && *(others += strspn(others, SEPARATORS))) {
        size_t length = strcspn(others, SEPARATORS);
        if (!memmem(others, length, "libiotide.so", strlen("libiotide.so"))) {
            iotide_buffer_add(&list, others, length);
            iotide_buffer_u8(&list, ':');
        }
        others += length;
    }
    iotide_buffer_add(&list, library, strlen(library));
    return set_from(&list, "LD_PRELOAD");
}

/* The library asks for this too, but a program with default options of its own overrules it. */
static int calm_address_sanitizer(void)
{
    static const char OPTION[] = "verify_asan_link_order=0";
    struct iotide_buffer options = {0};
    const char *others = getenv("ASAN_OPTIONS");
    iotide_buffer_add(&options, OPTION, strlen(OPTION));
    if (others) {
        iotide_buffer_u8(&options, ':');
        iotide_buffer_add(&options, others, strlen(others));
    }
    return set_from(&options, "ASAN_OPTIONS");
}

int iotide_preload_into_children(struct iotide_tree *tree, const char *library,
                                 struct iotide_error *error)
{
    /* LD_PRELOAD has no way to quote, so an awkward path is reached through a link. */
    if (strpbrk(library, SEPARATORS) ||
        !iotide_join(tree->library, sizeof tree->library, library)) {
        if (!iotide_join(tree->library, sizeof tree->library, tree->path, "/libiotide.so") ||
            strpbrk(tree->library, SEPARATORS) || symlink(library, tree->library) < 0)
            return iotide_fail(
                error, "%.800s: cannot be preloaded from a path with a blank or a colon", library);
    }
    if (set_preload(tree->library) < 0 || calm_address_sanitizer() < 0 ||
        setenv(IOTIDE_TREE_VARIABLE, tree->path, 1) < 0)
        return iotide_fail_memory(error);
    return 0;
}
