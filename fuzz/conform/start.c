#include "start.h"

#include <err.h>
#include <stdio.h>
#include <string.h>

#include "judge.h"

static bool holds(const bytes *b, const bytes *part)
{
    return b->size > 0 && memmem(b->data, b->size, part->data, part->size);
}

void check_that_it_starts(const decoder *d)
{
    static const char frame[] = "\1\0\0\0\0\0\0\10payload\n";
    static trial t;

    try_decoder(d, &t);
    if (!t.fault || t.fault == FAULT_TIME || t.fault == FAULT_MEMORY)
        return; /* one that was stopped had started */
    add_bytes(&t.in, frame, sizeof frame - 1);
    try_decoder(d, &t);
    if (holds(&t.run.output[0], &t.payloads[0]) || holds(&t.run.output[1], &t.payloads[0]))
        return;

    for (const bytes *said = t.run.output; said < t.run.output + 2; said++)
        if (said->size > 0) {
            fwrite(said->data, 1, said->size, stderr);
            fputs(said->data[said->size - 1] == '\n' ? "" : "\n", stderr);
        }
    errx(EXIT_TROUBLE,
         "cannot run the decoder: %s\nIt fails even on no input, and makes nothing of one frame "
         "(status %d%s%s).",
         d->command, t.run.status, t.fault == FAULT_CRASH ? ": " : "",
         t.fault == FAULT_CRASH ? strsignal(t.run.status - 128) : "");
}
