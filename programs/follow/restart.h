/* A TTY has no frames to show where a container restarted in mid-line: the next run's first
 * timestamp simply follows the text. */
#ifndef FOLLOW_RESTART_H
#define FOLLOW_RESTART_H

#include "unmux_lines.h"

/* If the line began before the log was resumed, and holds a timestamp from between its own and
 * now, moves what precedes that to `before`, leaves the next run's line, and returns true. */
bool split_at_restart(unmux_line *line, int64_t resumed_at, unmux_line *before);

#endif
