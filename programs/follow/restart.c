#include "restart.h"

#include "since.h"
#include "unmux_time.h"

bool split_at_restart(unmux_line *line, int64_t resumed_at, unmux_line *before)
{
    const size_t stamp = line->line_prefix_size;
    int64_t own, time;

    if (!unmux_parse_time(line->line_prefix, stamp, &own) || own >= resumed_at)
        return false;
    for (size_t end = stamp; end <= line->text_size; end++) {
        const uint8_t *at = line->text + end - stamp;

        if (at[stamp - 1] != ' ' || !unmux_parse_time(at, stamp, &time) || time <= own ||
            time > wall_clock())
            continue;
        *before = *line;
        before->text_size = end - stamp;
        line->line_prefix = at;
        line->text += end;
        line->text_size -= end;
        line->first = true;
        return true;
    }
    return false;
}
