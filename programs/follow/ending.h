/* What an attempt's end means: a report, an exit status, or another attempt. */
#ifndef FOLLOW_ENDING_H
#define FOLLOW_ENDING_H

#include "container.h"

/* Call once the pump has said to close, or has drained an attempt that has an outcome. With
 * --reattach, it may arrange another. Returns false if lines are missing for good. */
bool end_attempt(container *c, unmux_action reason);

/* Call when a log that is being followed has gone quiet. */
void note_silence(container *c);

#endif
