/* text.c: Recorder's text form: a file for each rank, named after it, with lines of
 * `start end function depth layer ( argument ... )`. */
#include <stdlib.h>

#include "base/fixed_text.h"
#include "formats/recorder_trace/call.h"
#include "formats/stream/number.h"

enum { LONGEST_LINE = 1 << 20, MOST_RANK_DIGITS = 7 };

struct recorder_text_parser {
    struct iotide_parser parser;
    struct iotide_recorder_rank rank;
};

static int start(struct iotide_parser *parser, struct iotide_error *error)
{
    const char *name = iotide_base_name(parser->path);
    size_t digits = strspn(name, "0123456789");
    bool is_rank = digits > 0 && digits <= MOST_RANK_DIGITS && name[digits] == '.';
    (void)error;
    iotide_recorder_rank_start(&((struct recorder_text_parser *)parser)->rank, parser,
                               is_rank ? strtol(name, NULL, 10) : IOTIDE_UNKNOWN);
    return 0;
}

static bool take_time(char **at, const char *end, long double *seconds)
{
    char *start = *at + strspn(*at, " \t");
    *at = (char *)iotide_scan_decimal(start, end, seconds);
    return *at > start && (**at == ' ' || **at == '\t');
}

/* Ends the function's name and the arguments with NULs. False if the line is no call. */
static bool split_call(char *line, size_t length, struct iotide_parsed_io *call, char **function,
                       char **arguments)
{
    char *at = line, *end = line + length;
    if (!take_time(&at, end, &call->start_s) || !take_time(&at, end, &call->end_s))
        return false;
    *function = at + strspn(at, " \t");
    char *name_end = *function + strcspn(*function, " \t");
    char *open = name_end + strspn(name_end, " \t0123456789"), *close = strrchr(open, ')');
    if (open == name_end || *open != '(' || !close)
        return false;
    *name_end = *close = '\0';
    *arguments = open + 1;
    return true;
}

static int read_line(struct iotide_parser *parser, char *line, size_t length,
                     struct iotide_error *error)
{
    struct iotide_parsed_io call = {0};
    char *function, *arguments, first = line[strspn(line, " \t")];
    if (!first || first == '#')
        return 0;
    if (split_call(line, length, &call, &function, &arguments))
        return iotide_recorder_rank_add(&((struct recorder_text_parser *)parser)->rank, call,
                                        function, arguments, error);
    if (parser->line_is_unfinished)
        return iotide_parser_note_cut(parser, error);
    return iotide_parser_fail(parser, error,
                              "is not a call like: start end function depth layer ( arguments )");
}

static void release(struct iotide_parser *parser)
{
    iotide_recorder_rank_free(&((struct recorder_text_parser *)parser)->rank);
}

static bool recognises(const struct iotide_input *input)
{
    char text[sizeof input->head + 1], *function, *arguments, *rest;
    struct iotide_parsed_io call;
    memcpy(text, input->head, input->head_size);
    text[input->head_size] = '\0';
    char *line = strtok_r(text, "\r\n", &rest);
    while (line && *line == '#')
        line = strtok_r(NULL, "\r\n", &rest);
    return line && split_call(line, strlen(line), &call, &function, &arguments);
}

static const struct iotide_parser_type PARSER = {.size = sizeof(struct recorder_text_parser),
                                                 .start = start,
                                                 .line = read_line,
                                                 .longest_line = LONGEST_LINE,
                                                 .release = release};

const struct iotide_format iotide_format_recorder_text = {.name = "recorder",
                                                          .extension = ".txt",
                                                          .recognises = recognises,
                                                          .parser = &PARSER,
                                                          .one_per_process = true};
