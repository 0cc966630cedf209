/* Finds frames in input that does not start with a header, which auto mode would otherwise pass
 * through as TTY output. One rule covers every cause: near the start there is a whole frame, and
 * after it come another header, a CR LF or the end. The answer does not depend on the reads. */
#ifndef FILTER_MISFRAMED_H
#define FILTER_MISFRAMED_H

#include "unmux.h"

/* Takes each read in turn, and an empty one at the end. Returns the frame's offset, or 0. */
size_t find_stray_frame(unmux_input read);

#endif
