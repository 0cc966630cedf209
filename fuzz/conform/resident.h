/* A decoder's resident memory, as Linux tells it. Each call may raise `peak`, which is in bytes. */
#ifndef CONFORM_RESIDENT_H
#define CONFORM_RESIDENT_H

#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

/* Adds up the processes of a group, so that a wrapper script or a pipeline hides nothing. */
void note_peak(pid_t group, uint64_t *peak);

/* Takes what wait4() gave, which catches a peak between two looks. */
void note_final_peak(const struct rusage *usage, uint64_t *peak);

#endif
