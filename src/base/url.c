/* url.c: removes credentials from URLs and from paths that were made of URLs. */
#include "base/url.h"

#include <stdbool.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"

const char *iotide_url_host(const char *authority)
{
    size_t length = strcspn(authority, "/?# ");
    const char *at = memrchr(authority, '@', length), *colon = memchr(authority, ':', length);
    if (!at && colon && *authority != '[' &&
        colon + 1 + strspn(colon + 1, "0123456789") < authority + length)
        at = memchr(colon, '@', strcspn(colon, " "));
    return at ? at + 1 : authority;
}

/* What follows "/SCHEME:/", or NULL. */
static char *authority_in(char *path)
{
    for (char *colon = strstr(path, ":/"); colon; colon = strstr(colon + 1, ":/")) {
        const char *scheme = memrchr(path, '/', (size_t)(colon - path));
        if (scheme && scheme + 2 < colon &&
            scheme + 1 + strspn(scheme + 1, IOTIDE_SCHEME_LETTERS) == colon)
            return colon + 2;
    }
    return NULL;
}

static bool is_signed(const char *query)
{
    static const char WORDS[][12] = {"sig",  "token", "key",        "secret",
                                     "pass", "auth",  "credential", "delegation"};
    for (size_t i = 0; i < IOTIDE_COUNT_OF(WORDS); i++) {
        const char *word = strcasestr(query, WORDS[i]);
        if (word && strchr(word, '='))
            return true;
    }
    return false;
}

size_t iotide_url_strip_from_path(char *path, size_t length)
{
    enum { HASH_DIGITS = 8 };
    if (!memchr(path, ':', length) && !memchr(path, '?', length))
        return length;
    char *authority = authority_in(path);
    if (authority) {
        const char *host = iotide_url_host(authority);
        memmove(authority, host, strlen(host) + 1);
    }
    char *query = strchr(path, '?');
    if (query && (is_signed(query) || (authority && query > authority))) {
        uint64_t hash = iotide_hash_bytes(query, strlen(query));
        for (int i = 0; *++query && i < HASH_DIGITS; i++, hash >>= 4)
            *query = "0123456789abcdef"[hash & 15];
        *query = '\0';
    }
    return strlen(path);
}
