/* What a user is given when a decoder fails. */
#ifndef CONFORM_EXPLAIN_H
#define CONFORM_EXPLAIN_H

#include "judge.h"
#include "options.h"

/* Prints the input as its reads, and what was wanted beside what came. */
void explain(const options *o, const trial *t);

/* Writes NAME.stdout and NAME.stderr: all that the decoder wrote. */
void save_output(const options *o, const char *name, const trial *t);

/* Writes NAME.bin, and NAME.sh, which replays it with its cuts. Prints how to run that. */
void save_input(const options *o, const char *name, const trial *t);

#endif
