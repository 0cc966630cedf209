/* SPDX-License-Identifier: MIT
 * Copyright (c) 2026 the unmux authors */
#include "unmux_lines.h"

#include <string.h>

/* Four layers, each built on those before it: the grammar of a prefix; a line's buffer; fragments,
 * which handle every input; and whole lines, a shortcut for the usual input. */

typedef struct job {
    unmux_lines *lines;
    unmux_line_sink *sink;
    void *context;
    const unmux_decoder *decoder; /* null while flushing or finishing */
    bool refused;                 /* the sink pushed back on the last line that it was offered */
} job;

static size_t min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Where the first `mark` is, or `size` if there is none. */
static size_t index_of(uint8_t mark, const uint8_t *data, size_t size)
{
    const uint8_t *found = (const uint8_t *)memchr(data, mark, size);

    return found ? (size_t)(found - data) : size;
}

/* How many of the first `size` bytes are the same in both, before any differs. */
static size_t matching_bytes(const uint8_t *a, const uint8_t *b, size_t size)
{
    size_t count = 0;

    while (count < size && a[count] == b[count])
        count++;
    return count;
}

/* ---- The grammar of a prefix ---- */

/* The scanner's states. Those below DETAILS are positions in a timestamp. */
enum {
    PREFIX_DUE,
    DETAILS = UNMUX_SPACE_ + 1,
    KEY,
    VALUE,
    FOUND,
    ABSENT = UNMUX_NO_STAMP_
};

static bool is_decided(int state)
{
    return state >= FOUND;
}

static bool has_prefixes(const unmux_lines *lines)
{
    return lines->timestamps || lines->details;
}

/* Whether the byte can be in a query-escaped key or value. */
static bool is_query_byte(uint8_t c)
{
    static const uint8_t marks[] = {'%', '+', '-', '.', '_', '~'};
    const bool digit = c >= '0' && c <= '9';
    const bool letter = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');

    return digit || letter || memchr(marks, c, sizeof marks);
}

/* `key=value,key=value`, query-escaped, or nothing at all; then a space. */
static int scan_details(int state, uint8_t c)
{
    if (c == ' ')
        return state == KEY ? ABSENT : FOUND;
    if (c == '=')
        return state == KEY ? VALUE : ABSENT;
    if (c == ',')
        return state == VALUE ? KEY : ABSENT;
    if (is_query_byte(c))
        return state == DETAILS ? KEY : state;
    return ABSENT;
}

static const uint8_t usual_stamp[] = UNMUX_LOCAL_TIME_ "Z "; /* as dockerd spells it */
#define USUAL_SIZE (sizeof usual_stamp - 1)

static uint64_t word_at(const uint8_t *data)
{
    uint64_t word;

    memcpy(&word, data, sizeof word);
    return word;
}

/* Compares the eight bytes from `at` with the usual timestamp's, all at once. Returns 0 if they
 * fit. Adding 0x7f to a byte sets its top bit unless it is 0; adding 9 less spares 0 to 9. */
static inline uint64_t misfits(const uint8_t *data, size_t at)
{
    const uint64_t each_byte = UINT64_MAX / 0xff;
    const uint64_t top_bits = 0x80 * each_byte;
    const uint64_t low_bits = 0x7f * each_byte;

    const uint64_t pattern = word_at(usual_stamp + at);
    const uint64_t punctuation = (pattern ^ '0' * each_byte) + low_bits;
    const uint64_t digits = (~punctuation & top_bits) >> 7;
    const uint64_t tolerance = 9 * digits;

    const uint64_t difference = word_at(data + at) ^ pattern;
    const uint64_t excess = difference + (low_bits - tolerance);

    return (difference | excess) & top_bits;
}

static inline bool has_usual_stamp(const uint8_t *data, size_t size)
{
    if (size < USUAL_SIZE)
        return false;

    const uint64_t front = misfits(data, 0) | misfits(data, 8);
    const uint64_t back = misfits(data, 16) | misfits(data, USUAL_SIZE - 8);

    return (front | back) == 0;
}

/* Runs the scanner until it decides or the bytes end. Returns how many could be a prefix. */
static size_t scan_prefix(const unmux_lines *lines, int *state, const uint8_t *data, size_t size)
{
    size_t i = 0;

    if (*state == PREFIX_DUE && !lines->timestamps) {
        *state = DETAILS;
    } else if (*state == PREFIX_DUE && has_usual_stamp(data, size)) {
        *state = UNMUX_SPACE_;
        i = USUAL_SIZE - 1;
    }
    for (; i < size && *state != FOUND; i++) {
        if (*state < DETAILS)
            *state = unmux_scan_stamp_(*state, data[i]);
        else
            *state = scan_details(*state, data[i]);
        if (*state == ABSENT)
            break;
        if (*state == DETAILS && !lines->details)
            *state = FOUND;
    }
    return i;
}

/* ---- A line's buffer ----
 *
 *     | prefix_ | text not yet delivered | held_ | free |
 *     0                                        size_   capacity
 *
 * The held_ bytes may yet turn out to be a fragment's prefix. continued_ says that the line's first
 * part has been delivered. */

/* The buffer may be null, and C allows no arithmetic on that. */
static const uint8_t *text_of(const unmux_line_buffer *b)
{
    return b->data ? b->data + b->prefix_ : (const uint8_t *)"";
}

static size_t text_size(const unmux_line_buffer *b)
{
    return b->size_ - b->prefix_ - b->held_;
}

static bool is_open(const unmux_line_buffer *b)
{
    return b->size_ > b->held_ || b->continued_;
}

static bool is_empty(const unmux_line_buffer *b)
{
    return b->size_ == 0 && !b->continued_;
}

static size_t room_in(const unmux_line_buffer *b)
{
    return b->capacity - b->size_;
}

static size_t character_size(uint8_t first_byte)
{
    if (first_byte >= 0xf0)
        return 4;
    if (first_byte >= 0xe0)
        return 3;
    return first_byte >= 0xc0 ? 2 : 1;
}

/* The text's size, less any UTF-8 character that its end cuts. */
static size_t whole_characters(const uint8_t *text, size_t size)
{
    for (size_t back = 1; back <= min_size(size, 3); back++) {
        const uint8_t c = text[size - back];
        const bool starts_character = (c & 0xc0) != 0x80;

        if (starts_character)
            return character_size(c) > back ? size - back : size;
    }
    return size;
}

/* How much to deliver of text that cannot be kept: whole characters, or else a cut one. */
static size_t part_size(const uint8_t *text, size_t size)
{
    const size_t whole = whole_characters(text, size);

    return whole > 0 ? whole : size;
}

/* Removes `size` bytes at `at`. */
static void cut_out(unmux_line_buffer *b, size_t at, size_t size)
{
    b->size_ -= size;
    if (b->size_ > at)
        memmove(b->data + at, b->data + at + size, b->size_ - at);
}

static void forget_prefix(unmux_line_buffer *b)
{
    cut_out(b, 0, b->prefix_);
    b->prefix_ = 0;
}

/* Offers a part of a line to the sink. A first part's text must lie right behind the prefix. */
static inline bool offer(job *j, unmux_line_buffer *b, unmux_input prefix, unmux_input text,
                         bool last)
{
    const bool first = !b->continued_;
    unmux_line line;

    line.prefix_size = first ? prefix.size : 0;
    line.prefix = text.data - line.prefix_size;
    line.text = text.data;
    line.text_size = text.size;
    line.stream = b == &j->lines->err ? UNMUX_STDERR : UNMUX_STDOUT;
    line.first = first;
    line.last = last;
    line.line_prefix = prefix.data;
    line.line_prefix_size = prefix.size;

    j->refused = !j->sink(j->context, &line);
    if (j->refused)
        return false;
    b->continued_ = !last;
    return true;
}

/* Offers text under the buffer's prefix. It comes from the input only if the buffer has none. */
static inline bool deliver(job *j, unmux_line_buffer *b, const uint8_t *text, size_t size,
                           bool last)
{
    const unmux_input prefix = {b->prefix_ > 0 ? b->data : text, b->prefix_};

    if (!offer(j, b, prefix, (unmux_input){text, size}, last))
        return false;
    cut_out(b, b->prefix_, min_size(size, text_size(b)));
    if (last)
        forget_prefix(b);
    return true;
}

static bool deliver_part(job *j, unmux_line_buffer *b, size_t size)
{
    return deliver(j, b, text_of(b), size, false);
}

static bool end_line(job *j, unmux_line_buffer *b)
{
    return deliver(j, b, text_of(b), text_size(b), true);
}

/* Gives up the text. The prefix goes only when the sink has seen it and there is nothing else. */
static void make_room(job *j, unmux_line_buffer *b)
{
    const size_t size = text_size(b);

    if (size > 0 || !b->continued_)
        deliver_part(j, b, part_size(text_of(b), size));
    else
        forget_prefix(b);
}

static void store(unmux_line_buffer *b, const uint8_t *data, size_t size)
{
    if (size > 0)
        memcpy(b->data + b->size_, data, size);
    b->size_ += size;
}

/* ---- Fragments ----
 *
 * Each take_ function delivers at most one line, and returns how many bytes of input it took. One
 * that takes none is offered the same bytes again. That cannot go on for ever: either the sink has
 * refused, which ends the drain, or the buffer's state has moved on.
 *
 * scan_ is the scanner's state while a prefix is due. After that it is FOUND or ABSENT, and in raw
 * input fragment_ counts the text since the last prefix. */

enum {
    FRAGMENT = 16384,                /* where dockerd cuts a line */
    LONGEST_FRAGMENT = 3 * FRAGMENT, /* once json-file has made each bad byte a U+FFFD */
    LONGEST_OVERLAP = 64             /* of a repeated prefix with text that only starts like it */
};

/* Whether text can go from the input to the sink with no copy: nothing buffered must go with it. */
static bool can_bypass(const unmux_line_buffer *b)
{
    const size_t seen_by_sink = b->continued_ ? b->prefix_ : 0;

    return b->size_ == seen_by_sink;
}

/* Takes text, up to the end of one line. */
static size_t take_text(job *j, unmux_line_buffer *b, const uint8_t *data, size_t size)
{
    const size_t room = room_in(b);
    const bool bypass = can_bypass(b);
    const size_t reach = bypass ? size : min_size(size, room);
    const size_t newline = index_of('\n', data, reach);
    const bool last = newline < reach;
    const size_t length = last ? newline + 1 : reach;

    if (bypass && last)
        return deliver(j, b, data, length, true) ? length : 0;
    if (bypass && length > room) {
        const size_t part = part_size(data, length);

        return deliver(j, b, data, part, false) ? part : 0;
    }
    if (room == 0) {
        make_room(j, b);
        return 0;
    }
    store(b, data, length);
    if (last && !end_line(j, b)) {
        b->size_ -= length;
        return 0;
    }
    return length;
}

/* The part of a prefix that all the fragments of one line have in common. */
static unmux_input common_part(const unmux_lines *lines, const uint8_t *prefix, size_t size)
{
    const bool time_may_differ = lines->timestamps && !lines->split_stamps;
    const size_t skipped = time_may_differ ? index_of(' ', prefix, size) : 0;

    return (unmux_input){prefix + skipped, size - skipped};
}

static const uint8_t *held_bytes(const unmux_line_buffer *b)
{
    return b->data + b->size_ - b->held_;
}

/* Whether a fragment with the held prefix continues the open line. */
static bool continues(const unmux_lines *lines, const unmux_line_buffer *b)
{
    if (b->prefix_ == 0)
        return true;

    const unmux_input line = common_part(lines, b->data, b->prefix_);
    const unmux_input fragment = common_part(lines, held_bytes(b), b->held_);

    return line.size == fragment.size &&
           matching_bytes(line.data, fragment.data, line.size) == line.size;
}

/* The held bytes are a prefix: a repeat to drop, or the start of a line. Returns false if the sink
 * refused the line before. */
static bool accept_prefix(job *j, unmux_line_buffer *b)
{
    if (is_open(b) && continues(j->lines, b)) {
        b->size_ -= b->held_;
    } else {
        if (is_open(b) && !end_line(j, b))
            return false;
        b->prefix_ = b->held_;
    }
    b->held_ = 0;
    b->fragment_ = 0;
    return true;
}

/* Takes the bytes that have brought the scanner to `state`, and holds them. */
static size_t take_scanned(job *j, unmux_line_buffer *b, unmux_input scanned, int state)
{
    if (scanned.size > room_in(b)) {
        make_room(j, b);
        return 0;
    }
    store(b, scanned.data, scanned.size);
    b->held_ += scanned.size;
    if (state == FOUND && !accept_prefix(j, b)) {
        b->size_ -= scanned.size;
        b->held_ -= scanned.size;
        return 0;
    }
    b->scan_ = (uint8_t)state;
    return scanned.size;
}

/* Takes a line that lies whole in the input, with no copy. */
static size_t take_line_in_place(job *j, unmux_line_buffer *b, unmux_input prefix, size_t length)
{
    const unmux_input text = {prefix.data + prefix.size, length};

    if (!offer(j, b, prefix, text, true))
        return 0;
    b->scan_ = ABSENT; /* no prefix is due until the next frame, or the next raw line */
    return prefix.size + length;
}

/* Takes bytes where a prefix is due. The next one cannot be due within `longest` bytes of text. */
static size_t take_prefix(job *j, unmux_line_buffer *b, const unmux_piece *piece, size_t longest)
{
    const size_t reach = min_size(piece->size, b->capacity - b->held_);
    int state = b->scan_;
    const unmux_input scanned = {piece->data, scan_prefix(j->lines, &state, piece->data, reach)};
    const bool may_go_on = scanned.size == piece->size && !piece->last;

    if (state != FOUND && !may_go_on)
        state = ABSENT;
    if (!is_empty(b) || !is_decided(state))
        return take_scanned(j, b, scanned, state);

    const unmux_input prefix = {piece->data, state == FOUND ? scanned.size : 0};
    const size_t text_reach = min_size(piece->size - prefix.size, longest);
    const size_t newline = index_of('\n', prefix.data + prefix.size, text_reach);

    if (newline < text_reach)
        return take_line_in_place(j, b, prefix, newline + 1);
    return take_scanned(j, b, prefix, state);
}

static size_t take_framed(job *j, unmux_line_buffer *b, const unmux_piece *piece)
{
    size_t taken;

    if (is_decided(b->scan_))
        taken = take_text(j, b, piece->data, piece->size);
    else
        taken = take_prefix(j, b, piece, SIZE_MAX);

    if (b->scan_ == ABSENT)
        b->held_ = 0; /* it was text all along */
    if (piece->last && taken == piece->size)
        b->scan_ = PREFIX_DUE;
    return taken;
}

/* Whether the daemon has lengthened this raw fragment, so that its end must be searched for. */
static bool is_overdue(const unmux_line_buffer *b)
{
    const bool in_range = b->fragment_ >= FRAGMENT && b->fragment_ <= LONGEST_FRAGMENT;

    /* A lone space would be found in any text, and a repeat must fit beside the prefix. */
    return in_range && b->prefix_ > 1 && b->prefix_ <= b->capacity / 2;
}

/* How many of the held bytes, from the first on, could be the start of an overdue repeat. */
static size_t held_like_repeat(const unmux_line_buffer *b)
{
    if (!is_overdue(b) || b->held_ == 0)
        return 0;
    return matching_bytes(held_bytes(b), b->data, min_size(b->held_, b->prefix_ - 1));
}

/* The first `matched` held bytes looked like a repeat, and were not. Another may start among them,
 * but to try every place would take quadratic time. So only the last few are tried. */
static void release_false_start(unmux_line_buffer *b, size_t matched)
{
    const size_t size = matched > LONGEST_OVERLAP ? matched - LONGEST_OVERLAP : 1;

    b->held_ -= size;
    b->fragment_ += size;
}

/* Turns held bytes into text, until those that are left could start an overdue repeat. */
static void release_held(unmux_line_buffer *b)
{
    for (size_t matched; (matched = held_like_repeat(b)) < b->held_;)
        release_false_start(b, matched);
}

/* Takes one raw byte, if it is the next of an overdue repeat of the line's prefix. */
static size_t take_overdue(job *j, unmux_line_buffer *b, uint8_t c)
{
    if (room_in(b) == 0) {
        make_room(j, b);
        return 0;
    }
    if (c != b->data[b->held_]) {
        release_false_start(b, b->held_);
        release_held(b);
        return 0;
    }
    store(b, &c, 1);
    b->held_++;
    if (b->held_ == b->prefix_) {
        accept_prefix(j, b); /* it drops a repeat, which cannot fail */
        b->scan_ = FOUND;
    }
    return 1;
}

/* How many of the piece's bytes come before the next place where a prefix could start. */
static size_t sure_text(const unmux_line_buffer *b, const unmux_piece *piece)
{
    if (b->scan_ == FOUND)
        return min_size(piece->size, FRAGMENT - b->fragment_);
    if (!is_overdue(b))
        return piece->size;
    if (b->held_ > 0)
        return 0;
    return index_of(b->data[0], piece->data, min_size(piece->size, FRAGMENT));
}

static size_t take_raw_text(job *j, unmux_line_buffer *b, const unmux_piece *piece)
{
    const size_t size = sure_text(b, piece);

    if (size == 0)
        return take_overdue(j, b, piece->data[0]);

    const size_t taken = take_text(j, b, piece->data, size);

    b->fragment_ += min_size(taken, SIZE_MAX - b->fragment_); /* it must not wrap into range */
    return taken;
}

static size_t take_raw(job *j, unmux_line_buffer *b, const unmux_piece *piece)
{
    size_t taken;

    if (is_decided(b->scan_)) {
        taken = take_raw_text(j, b, piece);
    } else {
        taken = take_prefix(j, b, piece, FRAGMENT);
        if (b->scan_ == ABSENT)
            release_held(b);
    }

    const bool line_ended = taken > 0 && piece->data[taken - 1] == '\n';

    if (line_ended) {
        b->fragment_ = 0;
        b->scan_ = PREFIX_DUE;
    } else if (b->scan_ == FOUND && b->fragment_ == FRAGMENT) {
        b->scan_ = PREFIX_DUE;
    }
    return taken;
}

static size_t take_daemon_error(job *j, const unmux_piece *piece)
{
    unmux_line line;

    line.prefix = piece->data;
    line.prefix_size = 0;
    line.text = piece->data;
    line.text_size = piece->size;
    line.stream = piece->stream;
    line.first = piece->first;
    line.last = piece->last;
    line.line_prefix = piece->data;
    line.line_prefix_size = 0;

    const bool accepted = j->sink(j->context, &line);

    j->refused = !accepted && piece->size > 0; /* a drain always takes an empty piece */
    return j->refused ? 0 : piece->size;
}

/* The sink for unmux_drain(). It stops after one line, so that each is charged to the budget. */
static size_t take_piece(void *context, const unmux_piece *piece)
{
    job *j = (job *)context;
    unmux_line_buffer *b = piece->stream == UNMUX_STDERR ? &j->lines->err : &j->lines->out;

    if (piece->stream == UNMUX_DAEMON_ERROR)
        return take_daemon_error(j, piece);
    if (piece->size == 0)
        return 0;
    if (!has_prefixes(j->lines))
        return take_text(j, b, piece->data, piece->size);
    if (j->decoder->mode == UNMUX_RAW)
        return take_raw(j, b, piece);
    return take_framed(j, b, piece);
}

/* ---- Whole lines ---- */

/* The streams that are between lines, as a bit for each unmux_stream. */
static unsigned streams_between_lines(const unmux_lines *lines)
{
    unsigned streams = 0;

    if (!is_open(&lines->out))
        streams |= 1U << UNMUX_STDIN | 1U << UNMUX_STDOUT;
    if (!is_open(&lines->err))
        streams |= 1U << UNMUX_STDERR;
    return streams;
}

/* The size of the prefix that starts the bytes, or 0 if they hold no whole one. */
static inline size_t whole_prefix(const unmux_lines *lines, const uint8_t *data, size_t size)
{
    if (!lines->details && has_usual_stamp(data, size))
        return USUAL_SIZE;

    int state = PREFIX_DUE;
    const size_t scanned = scan_prefix(lines, &state, data, size);

    return state == FOUND ? scanned : 0;
}

/* Call between frames. Delivers those that lie whole in the input and are one new line each, and
 * leaves the first that is anything else. */
static inline void take_whole_lines(job *j, unmux_decoder *d, unmux_input *in, unmux_budget *budget)
{
    const unmux_lines *lines = j->lines;
    const bool prefixed = has_prefixes(lines);
    const unsigned streams = streams_between_lines(lines);
    const size_t longest_prefix = min_size(lines->out.capacity, lines->err.capacity);
    const size_t longest_frame = d->max_frame > 0 ? d->max_frame : SIZE_MAX;
    const uint8_t *const end = in->data + min_size(in->size, budget->bytes);
    const uint8_t *header = in->data;
    size_t frames = budget->frames;
    unmux_line line;

    line.first = true;
    line.last = true;
    while (frames > 0 && end - header > UNMUX_HEADER_SIZE) {
        const uint8_t *payload = header + UNMUX_HEADER_SIZE;
        const uint32_t stream = unmux_read_stream_(header);
        const size_t length = unmux_read_length_(header + UNMUX_LENGTH_AT_);
        const size_t longest = min_size((size_t)(end - payload), longest_frame);
        size_t prefix = 0;

        if (stream > UNMUX_STDERR || !(streams >> stream & 1))
            break;
        if (length - 1 >= longest) /* an empty frame wraps, and is left too */
            break;
        if (prefixed) {
            prefix = whole_prefix(lines, payload, min_size(length, longest_prefix));
            if (prefix == 0)
                break;
        }

        const uint8_t *next = payload + length;

        if (memchr(payload + prefix, '\n', length - prefix) != next - 1)
            break;

        line.prefix = payload;
        line.prefix_size = prefix;
        line.text = payload + prefix;
        line.text_size = length - prefix;
        line.stream = stream == UNMUX_STDIN ? UNMUX_STDOUT : (unmux_stream)stream;
        line.line_prefix = payload;
        line.line_prefix_size = prefix;
        frames--;
        if (!j->sink(j->context, &line)) {
            j->refused = true;
            break;
        }
        d->stream = (uint8_t)stream;
        header = next;
    }

    const size_t used = (size_t)(header - in->data);

    d->offset += used;
    in->data = header;
    in->size -= used;
    budget->bytes -= used;
    budget->frames = frames;
}

/* ---- The calls ---- */

/* Lets the fragment layer see one piece, so that the shortcut gets its chance at the next. */
static unmux_status drain_one_piece(job *j, unmux_decoder *d, unmux_input *in, unmux_budget *budget)
{
    const size_t withheld = budget->frames - min_size(budget->frames, 1);

    budget->frames -= withheld;
    const unmux_status status = unmux_drain(d, in, budget, take_piece, j);
    budget->frames += withheld;
    return status;
}

static bool is_between_frames(const unmux_decoder *d)
{
    return d->mode == UNMUX_FRAMED && unmux_finish(d) == UNMUX_OK;
}

unmux_status unmux_drain_lines(unmux_decoder *d, unmux_input *in, unmux_budget *budget,
                               unmux_lines *lines, unmux_line_sink *sink, void *context)
{
    unmux_budget unlimited = {SIZE_MAX, SIZE_MAX};
    job j = {lines, sink, context, d, false};

    if (!budget)
        budget = &unlimited;
    for (;;) {
        if (in->size > 0 && is_between_frames(d))
            take_whole_lines(&j, d, in, budget);
        if (j.refused)
            return UNMUX_BLOCKED;

        const unmux_status status = drain_one_piece(&j, d, in, budget);

        if (j.refused || status == UNMUX_NEED_INPUT || status == UNMUX_FAILED)
            return status;
        if (budget->bytes == 0 || budget->frames == 0)
            return UNMUX_YIELDED;
    }
}

static bool flush_line(job *j, unmux_line_buffer *b)
{
    const size_t size = whole_characters(text_of(b), text_size(b));

    return size == 0 || deliver_part(j, b, size);
}

bool unmux_flush_lines(unmux_lines *lines, unmux_line_sink *sink, void *context)
{
    job j = {lines, sink, context, NULL, false};

    return flush_line(&j, &lines->out) && flush_line(&j, &lines->err);
}

static bool finish_line(job *j, unmux_line_buffer *b)
{
    b->held_ = 0; /* no prefix can complete now, so those bytes are text */
    return !is_open(b) || end_line(j, b);
}

bool unmux_finish_lines(unmux_lines *lines, unmux_line_sink *sink, void *context)
{
    job j = {lines, sink, context, NULL, false};

    return finish_line(&j, &lines->out) && finish_line(&j, &lines->err);
}
