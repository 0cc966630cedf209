/* What Frama-C reads. It joins the contracts to the definitions, so the kernel needs no annotation. */
#include "wire.h"
#include "decoder.h"
#include "steps.h"
#include "drain.h"
#include "outputs.h"
#include "split.h"

/* WP needs a contract for every call, and any_sink()'s allows all that a sink may do. */
#define sink(context, piece) any_sink(context, piece)

/* The library's contract for memcpy is in terms of char, which WP keeps apart from uint8_t. */
#include <string.h>
#define memcpy(to, from, size) copy_bytes(to, from, size)

/* wp.sh's copies of the kernel's files, each with the notes of its .acsl file. */
#include "unmux.c"
#include "unmux_drain.c"
#include "unmux_split.c"
