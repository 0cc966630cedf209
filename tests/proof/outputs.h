/* What the right bytes of a split's outputs are. Nothing here mentions how they are copied. */

/*@
// The proof watches one address in or after one output. Nothing is known of which, so it holds for them all.
axiomatic Watched {
    logic uint8_t *spot;
    logic boolean merged;
    logic boolean on_stderr;
}

logic boolean is_watched(integer stream) =
    stream <= UNMUX_STDERR && (merged || (on_stderr ? stream == UNMUX_STDERR : stream != UNMUX_STDERR));

logic integer share_of(integer frame) = is_watched(wire(frame)) ? length_of(frame) : 0;

// Byte `i` of all that goes to the watched output, from this frame on. It is one recursive function
// under two names, so that Z3 unfolds it once and not for ever.
axiomatic Coming {
    logic integer coming(integer frame, integer i);
    logic integer later(integer frame, integer i);
    axiom unfolds: \forall integer frame, i; (TRIGGER: coming(frame, i)) == later(frame, i) &&
        later(frame, i) == (i < share_of(frame) ? wire(frame + 8 + i) : later(end_of(frame), i - share_of(frame)));
}

// What the spot holds in the end, if the output is full up to `next` and the wire is split up to
// `at`. A right split never changes this: it only turns bytes to come into bytes that are there.
logic integer outcome(uint8_t *next, integer frame, integer at) =
    \let ahead = spot - next;
    ahead < 0 ? *spot :
    is_raw    ? (is_watched(UNMUX_STDOUT) ? wire(at + ahead) : -1)
              : coming(frame, ahead + (is_watched(wire(frame)) ? at - frame - 8 : 0));
*/
