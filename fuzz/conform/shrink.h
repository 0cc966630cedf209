/* Makes a failing input smaller. */
#ifndef CONFORM_SHRINK_H
#define CONFORM_SHRINK_H

#include "judge.h"

/* Drops cuts, frames and payload bytes for as long as the decoder is allowed for one run. The trial
 * keeps its shape and its fault, so that one bug does not turn into another. */
void shrink(const decoder *d, trial *t);

#endif
