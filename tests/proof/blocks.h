/* The contracts of kernel/unmux_split.c's static functions. */

/*@
logic integer span(cursor c) = c.end - c.in;

// The cursor's input is the wire from frame `f` on, and each output has room for all of it.
predicate at_frame(cursor c, integer f) =
    !is_raw && same_object(c.end, c.in) && 0 <= span(c) <= PTRDIFF_MAX && f + span(c) <= INT64_MAX &&
    copies_wire(c.in, span(c), f) &&
    \valid(c.out + (0 .. span(c) - 1)) && \separated(c.out + (0 .. span(c) - 1), c.in + (0 .. span(c) - 1)) &&
    \valid(c.err + (0 .. span(c) - 1)) && \separated(c.err + (0 .. span(c) - 1), c.in + (0 .. span(c) - 1)) &&
    c.separate == (merged ? 0 : SIZE_MAX) && c.max_frame == (chosen_limit > 0 ? chosen_limit : UINT32_MAX);

// The cursor has moved from frame `f0` to frame `f`, and the outputs have grown by no more.
predicate went_on(cursor c0, integer f0, cursor c, integer f) =
    c.end == c0.end && c.separate == c0.separate && c.max_frame == c0.max_frame &&
    c.in == c0.in + (f - f0) && f - f0 <= span(c0) && (c.stream == c0.stream || c.stream <= 2) &&
    same_object(c.out, c0.out) && c.out - c0.out >= 0 && same_object(c.err, c0.err) && c.err - c0.err >= 0 &&
    (c.out - c0.out) + (c.err - c0.err) <= f - f0 && (merged ==> c.err == c0.err);

logic uint8_t *this_one(cursor c) = on_stderr && !merged ? c.err : c.out;
logic uint8_t *other_one(cursor c) = on_stderr ? c.out : c.err;

// The other output's blocks cannot land on the spot, or this one's bytes cannot reach it.
predicate watches(cursor c) =
    same_object(spot, this_one(c)) &&
    (merged || !within(spot, other_one(c), span(c)) || spot - this_one(c) >= span(c));

predicate copied{A, B}(cursor c0, integer f0, cursor c, integer f) =
    watches(c0) ==> \at(outcome(this_one(c0), f0, f0 + 8), A) == \at(outcome(this_one(c), f, f + 8), B);
*/

/*@ terminates \true;
    assigns \nothing;
    ensures \result == \min(a, b); */
static size_t smaller(size_t a, size_t b);

/*@ requires \valid(to + (0 .. NARROW - 1)) && \valid_read(from + (0 .. NARROW - 1));
    requires \separated(to + (0 .. NARROW - 1), from + (0 .. NARROW - 1));
    terminates \true;
    assigns to[0 .. NARROW - 1];
    ensures within(spot, to, NARROW) ==> *spot == \old(from[spot - to]); */
INLINE void move_portable(uint8_t *to, const uint8_t *from);

/*@ requires (width == NARROW || width == WIDE) && move == move_portable;
    requires in_bounds: \valid(to + (0 .. width - 1)) && \valid_read(from + (0 .. width - 1)) &&
                        \separated(to + (0 .. width - 1), from + (0 .. width - 1));
    terminates \true;
    assigns to[0 .. width - 1];
    ensures within(spot, to, width) ==> *spot == \old(from[spot - to]); */
INLINE void copy_block(uint8_t *to, const uint8_t *from, size_t width, mover *move);

/*@ requires at_frame(*c, frame) && (width == NARROW || width == WIDE) && move == move_portable;
    terminates \true;
    assigns *c, frame, c->out[0 .. span(*c) - 1], c->err[0 .. span(*c) - 1];
    ensures went_on(\old(*c), \old(frame), *c, frame);
    ensures copied{Pre, Here}(\old(*c), \old(frame), *c, frame); */
INLINE void copy_frames(cursor *c, size_t reach, size_t longest, size_t width, mover *move);

/*@ requires at_frame(c, frame) && move == move_portable;
    terminates \true;
    assigns frame, c.out[0 .. span(c) - 1], c.err[0 .. span(c) - 1];
    ensures went_on(c, \old(frame), \result, frame);
    ensures copied{Pre, Here}(c, \old(frame), \result, frame); */
INLINE cursor copy_all(cursor c, mover *move);

/*@ requires has_room: at_frame(c, frame);
    terminates \true;
    assigns frame, c.out[0 .. span(c) - 1], c.err[0 .. span(c) - 1];
    ensures went_on(c, \old(frame), \result, frame);
    ensures copied{Pre, Here}(c, \old(frame), \result, frame); */
static cursor copy_on_path(cursor c, unmux_path path);

/*@ requires \valid_read(output) && output->size <= output->capacity;
    terminates \true;
    assigns \nothing;
    ensures \result == \min(size, output->capacity - output->size); */
static size_t fit(const unmux_output *output, size_t size);

/*@ requires at_rest(*d, frame) && continues(*in, *d) && can_split(*s, *in);
    requires d->mode == UNMUX_FRAMED && d->error == UNMUX_OK && d->seen_ == 0;
    terminates \true;
    assigns d->offset, d->stream, *in, frame, s->out->size, s->err->size,
            s->out->data[0 .. s->out->capacity - 1], s->err->data[0 .. s->err->capacity - 1];
    ensures d->offset == frame && d->stream <= 3 && advanced(\old(*d), \old(*in), *d, *in);
    ensures \old(s->out->size) <= s->out->size <= s->out->capacity &&
            \old(s->err->size) <= s->err->size <= s->err->capacity;
    ensures keeps_outcome{Pre, Here}(watched(*s), \old(frame), \old(frame) + 8, frame, frame + 8); */
static void split_whole_frames(unmux_decoder *d, unmux_input *in, const unmux_splitter *s);
