/* The kernel's calls, through libunmux.a as a user links them. */
#include "methods.h"

size_t pull(reader *r, unmux_input read)
{
    size_t payload = 0;

    for (unmux_piece piece; unmux_next(&r->decoder, &read, &piece);)
        payload += piece.size;
    return payload;
}

static size_t count_piece(void *payload, const unmux_piece *piece)
{
    *(size_t *)payload += piece->size;
    return piece->size;
}

size_t drain_greedily(reader *r, unmux_input read)
{
    size_t payload = 0;

    unmux_drain(&r->decoder, &read, NULL, count_piece, &payload);
    return payload;
}

size_t drain_in_turns(reader *r, unmux_input read)
{
    size_t payload = 0;
    unmux_budget budget;

    do
        budget = (unmux_budget){UNMUX_TURN_BYTES, UNMUX_TURN_FRAMES};
    while (unmux_drain(&r->decoder, &read, &budget, count_piece, &payload) == UNMUX_YIELDED);
    return payload;
}

static size_t split_on(reader *r, unmux_input read, unmux_path path)
{
    r->out.size = r->err.size = 0;
    unmux_split(&r->decoder, &read,
                &(unmux_splitter){.out = &r->out, .err = &r->err, .path = path});
    return r->out.size + r->err.size;
}

size_t split(reader *r, unmux_input read)
{
    return split_on(r, read, r->path);
}

size_t split_portably(reader *r, unmux_input read)
{
    return split_on(r, read, UNMUX_PORTABLE);
}

bool count_line(void *payload, const unmux_line *line)
{
    *(size_t *)payload += line->prefix_size + line->text_size;
    return true;
}

size_t join_lines(reader *r, unmux_input read)
{
    size_t payload = 0;

    if (read.size > 0)
        unmux_drain_lines(&r->decoder, &read, NULL, &r->lines, count_line, &payload);
    else
        unmux_finish_lines(&r->lines, count_line, &payload);
    return payload;
}
