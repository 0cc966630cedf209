/* What an attempt's end means: a report, an exit status, or another attempt. */
#ifndef FOLLOW_ENDING_H
#define FOLLOW_ENDING_H

#include "container.h"

/* Call once the pump has said to close. With --reattach, it may arrange for `attach` to be called
 * with the container later. Returns false if the log is missing or incomplete for good. */
bool end_attempt(container *c, unmux_action reason, void (*attach)(void *context));

/* Call when a log that is being followed has gone quiet. */
void note_silence(container *c);

#endif
