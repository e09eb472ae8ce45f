/* path.c: joins and normalises paths as text. */
#include "base/path.h"

#include <errno.h>
#include <string.h>

#include "base/fixed_text.h"
#include "base/sys.h"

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

size_t iotide_path_normal(char *out, size_t size, const char *path)
{
    if (*path == '/' || iotide_sys(SYS_getcwd, out, size) < 0)
        *out = '\0';
    return iotide_path_append(out, strlen(out), size, path);
}

int iotide_path_absolute(char *out, size_t size, const char *path)
{
    *out = '\0';
    long fault = *path == '/' ? 0 : iotide_sys(SYS_getcwd, out, size);
    if (fault < 0)
        return (int)fault;
    const char *slash = *out && out[1] ? "/" : "";
    return strcmp(path, ".") == 0 || iotide_join(out, size, out, slash, path) ? 0 : -ENAMETOOLONG;
}
