#include "base/url.h"

#include <string.h>

const char *iotide_url_host(const char *authority)
{
    size_t length = strcspn(authority, "/?# ");
    const char *at = memrchr(authority, '@', length), *colon = memchr(authority, ':', length);
    if (!at && colon && *authority != '[' &&
        colon + 1 + strspn(colon + 1, "0123456789") < authority + length)
        at = memchr(colon, '@', strcspn(colon, " "));
    return at ? at + 1 : authority;
}
