#include "base/path.h"

#include <string.h>

static size_t parent_length(const char *path, size_t length)
{
    while (length && path[--length] != '/')
        continue;
    return length;
}

size_t iotide_path_append(char *out, size_t length, size_t size, const char *path)
{
    static const char CUT[] = "/...";
    if (length == 1)
        length = 0;
    while (*path) {
        size_t count = (size_t)(strchrnul(path, '/') - path);
        if (count == 2 && path[0] == '.' && path[1] == '.') {
            length = parent_length(out, length);
        } else if (length + 1 + count >= size) {
            while (length + sizeof CUT > size)
                length = parent_length(out, length);
            memcpy(out + length, CUT, sizeof CUT);
            return length + strlen(CUT);
        } else if (count > 1 || (count == 1 && *path != '.')) {
            out[length++] = '/';
            memcpy(out + length, path, count);
            length += count;
        }
        path += count + (path[count] == '/');
    }
    if (!length)
        out[length++] = '/';
    out[length] = '\0';
    return length;
}
