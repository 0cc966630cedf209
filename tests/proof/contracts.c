/* What Frama-C reads. It joins the contracts to the definitions, so the kernel needs no annotation. */
#include "wire.h"
#include "decoder.h"
#include "steps.h"
#include "drain.h"

/* WP needs a contract for every call, and any_sink()'s allows all that a sink may do. */
#define sink(context, piece) any_sink(context, piece)

/* wp.sh's copies of the kernel's files, each with its .acsl file put before its only loop. */
#include "unmux.c"
#include "unmux_drain.c"
