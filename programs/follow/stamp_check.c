#include "stamp_check.h"

#include <string.h>

void stamp_check_start(stamp_check *c)
{
    c->scope = c->was_text ? REST_OF_LOG : ONE_LINE;
    c->has_line = false;
    c->unsearched = (unmux_input){c->inbox, 0};
}

bool stamp_check_feed(stamp_check *c, unmux_input bytes)
{
    const size_t kept = c->unsearched.size;

    if (!stamp_check_has_room(c))
        return false;
    memmove(c->inbox, c->unsearched.data, kept);
    memcpy(c->inbox + kept, bytes.data, bytes.size);
    c->unsearched = (unmux_input){c->inbox, kept + bytes.size};
    return true;
}

bool stamp_check_find(stamp_check *c, const last_stamp *line, const record *r)
{
    unmux_input *in = &c->unsearched;
    const uint8_t *end = in->data + in->size;
    const uint8_t *stamp = memmem(in->data, in->size, r->data, r->stamp_size);

    if (stamp) {
        in->data = stamp + r->stamp_size;
    } else {
        c->has_line |= memmem(in->data, in->size, line->ending, line->ending_size) != NULL;
        if (in->size > LONGEST_STAMP) /* the next feed may complete either text */
            in->data = end - LONGEST_STAMP;
    }
    in->size = (size_t)(end - in->data);
    c->was_text = stamp != NULL;
    return c->was_text;
}
