#include "analysis/advice/rule.h"

#include <ctype.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

static bool is_worse(const struct iotide_suspect *a, const struct iotide_suspect *b)
{
    return a->seconds != b->seconds ? a->seconds > b->seconds : a->charge.calls > b->charge.calls;
}

/* A file that is blamed in several layers takes one place, as the worst of them. */
static void rank_suspect(struct iotide_case *found, struct iotide_suspect suspect)
{
    struct iotide_suspect *list = found->suspects;
    size_t at = 0;
    while (at < found->suspect_count && list[at].object != suspect.object)
        at++;
    if (at < found->suspect_count) {
        double seconds = list[at].seconds + suspect.seconds;
        suspect = is_worse(&suspect, &list[at]) ? suspect : list[at];
        suspect.seconds = seconds;
    } else if (at < IOTIDE_MOST_CULPRITS) {
        found->suspect_count++;
    } else if (!is_worse(&suspect, &list[--at])) {
        return;
    }
    for (; at > 0 && is_worse(&suspect, &list[at - 1]); at--)
        list[at] = list[at - 1];
    list[at] = suspect;
}

void iotide_blame(struct iotide_case *found, const struct iotide_surveyed_file *file,
                  const struct iotide_use *use, const struct iotide_charge *charge)
{
    if (!charge->activities)
        return;
    struct iotide_suspect suspect = {file->index, use->layer, use->rows->row, 0, *charge};
    found->activities |= charge->activities;
    suspect.seconds =
        iotide_use_charge(use, suspect.charge.shares, &found->inquiry->lanes, &found->load);
    found->inquiry->failed |= suspect.seconds < 0;
    found->file_count += !found->file_count || found->last_object != file->index;
    found->last_object = file->index;
    found->seconds += suspect.seconds;
    found->calls += charge->calls;
    found->bytes += charge->bytes;
    found->base += charge->base;
    rank_suspect(found, suspect);
}

void iotide_blame_rank(struct iotide_case *found, int64_t rank, size_t direction)
{
    const struct iotide_inquiry *inquiry = found->inquiry;
    struct iotide_surveyed_file file;
    for (uint32_t object = 0; object < inquiry->job->objects.count; object++) {
        if (!iotide_survey_file(&inquiry->survey, object, &file) || !iotide_is_users_file(&file))
            continue;
        for (size_t i = 0; i < file.use_count; i++) {
            const struct iotide_use *use = &file.uses[i];
            for (size_t at = 0; use->is_outermost && at < use->row_count; at++) {
                uint32_t process = iotide_table_process(use->view->table, use->rows[at].row);
                struct iotide_use one = iotide_use_of_row(&inquiry->survey, use, at);
                struct iotide_charge charge = {0};
                iotide_charge_share(&charge, direction, 1);
                if (iotide_use_bytes(&one, direction) > 0 &&
                    (process == IOTIDE_NONE || inquiry->lanes.all.items[process].rank == rank))
                    iotide_blame(found, &file, &one, &charge);
            }
        }
    }
}

const char *iotide_words(struct iotide_inquiry *inquiry, const char *format, ...)
{
    va_list arguments, again;
    va_start(arguments, format);
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, arguments);
    char *text =
        length < 0 ? NULL : iotide_arena_alloc(&inquiry->advice->arena, (size_t)length + 1);
    if (text)
        vsnprintf(text, (size_t)length + 1, format, again);
    va_end(again);
    va_end(arguments);
    inquiry->failed |= !text;
    return text ? text : "";
}

const char *iotide_count_str(struct iotide_inquiry *inquiry, double count, const char *noun)
{
    return iotide_words(inquiry, "%s %s%s", iotide_rough_count(count).text, noun,
                        round(count) == 1 ? "" : "s");
}

const char *iotide_files_words(const struct iotide_case *found)
{
    if (found->file_count != 1)
        return iotide_count_str(found->inquiry, (double)found->file_count, "file");
    const struct iotide_object *object =
        &found->inquiry->job->objects.items[found->suspects[0].object];
    if (object->kind == IOTIDE_OBJECT_SYSTEM || object->kind == IOTIDE_OBJECT_FOLDED)
        return iotide_words(found->inquiry, "files under %s", object->name);
    return *object->name ? object->name : "unnamed files";
}

const char *iotide_directions_words(const struct iotide_case *found)
{
    bool reads = found->activities >> IOTIDE_READING & 1;
    bool writes = found->activities >> IOTIDE_WRITING & 1;
    return reads && writes ? "reads and writes" : reads ? "reads" : writes ? "writes" : "calls";
}

const char *iotide_folder_words(struct iotide_inquiry *inquiry,
                                const struct iotide_surveyed_file *file)
{
    const char *name = file->object->name, *slash = strrchr(name, '/');
    size_t length = slash ? (size_t)(slash - name) : 0;
    for (size_t i = 0; i < length; i++)
        if (!isalnum((unsigned char)name[i]) && !strchr("/._-+", name[i]))
            return "FOLDER";
    return length > 1 && length < PATH_MAX && *name == '/'
               ? iotide_words(inquiry, "%.*s", (int)length, name)
               : "FOLDER";
}

static int64_t whole(double value)
{
    return !(value >= 0) ? IOTIDE_UNKNOWN : value < 9e18 ? llround(value) : INT64_MAX;
}

struct iotide_number iotide_rough_count(double count)
{
    return iotide_count_text(whole(count));
}

struct iotide_number iotide_rough_size(double bytes)
{
    return iotide_size_text(whole(bytes));
}
