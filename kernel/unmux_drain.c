/* SPDX-License-Identifier: MIT
 * Copyright (c) 2026 the unmux authors */
#include "unmux_drain.h"

unmux_status unmux_drain(unmux_decoder *d, unmux_input *in, unmux_budget *budget, unmux_sink *sink,
                         void *context)
{
    /* The decoder sees only the bytes that the budget covers, so it cuts a long frame by itself. */
    const size_t allowed = budget && budget->bytes < in->size ? budget->bytes : in->size;
    unmux_input window = {in->data, allowed};
    size_t frames = budget ? budget->frames : SIZE_MAX;
    bool blocked = false, failed = false;
    unmux_piece piece;

    while (frames > 0 && unmux_next(d, &window, &piece)) {
        const size_t taken = sink(context, &piece);

        frames--;
        blocked = taken < piece.size;
        failed = taken > SIZE_MAX / 2; /* it was negative */
        if (blocked || failed) {
            unmux_put_back(d, &window, &piece, failed ? 0 : taken);
            break;
        }
    }

    const size_t used = allowed - window.size;
    in->data = window.data;
    in->size -= used;
    if (budget) {
        budget->bytes -= used;
        budget->frames = frames;
    }
    if (d->error || failed)
        return UNMUX_FAILED;
    if (blocked)
        return UNMUX_BLOCKED;
    return in->size > 0 ? UNMUX_YIELDED : UNMUX_NEED_INPUT;
}
