/* Tells a decoder that is wrong from one that does not run at all. */
#ifndef CONFORM_START_H
#define CONFORM_START_H

#include "run.h"

/* Exits with all that the decoder said, if it fails on no input and makes nothing of one frame. */
void check_that_it_starts(const decoder *d);

#endif
