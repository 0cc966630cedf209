/* unmux: splits Docker's multiplexed stream into stdout and stderr. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "io.h"
#include "programs/common/stdout.h"
#include "stray.h"
#include "unmux_lines.h"

enum {
    LINE_CAPACITY = (1 << 20) + 4096 /* 1 MiB of text, with room for prefixes */
};

static const char causes[] =
    "unmux: likely causes are HTTP headers (curl -i), HTTP chunks (curl --raw), a capture\n"
    "unmux: whose start is cut off, or one saved as text. If this is TTY output, use --raw.\n";

static unmux_decoder decoder;
static unmux_splitter splitter;
static unmux_lines lines;
static stray_search stray;
static uint64_t unlisted; /* the offset of the next frame to list */
static bool daemon_failed;
static bool message_open; /* the daemon's text so far does not end in a newline */

static void end_message(void)
{
    if (message_open)
        io_tell("\n", 1);
    message_open = false;
}

/* Call straight after the decoder has returned the piece. */
static void report_message(const unmux_piece *piece)
{
    daemon_failed = true;
    if (piece->first)
        io_tellf("unmux: daemon error at offset %" PRIu64 ": ",
                 decoder.offset - piece->size - UNMUX_HEADER_SIZE);
    io_tell(piece->data, piece->size);
    message_open = piece->size == 0 || piece->data[piece->size - 1] != '\n';
    if (piece->last)
        end_message();
}

static void write_payloads(unmux_input in)
{
    unmux_status status;

    do {
        status = unmux_split(&decoder, &in, &splitter);
        io_flush();
        if (status == UNMUX_MESSAGE)
            report_message(&splitter.message);
    } while (status == UNMUX_BLOCKED || status == UNMUX_MESSAGE);
}

static bool put_line(void *context, const unmux_line *line)
{
    (void)context;
    if (line->stream == UNMUX_DAEMON_ERROR)
        report_message(
            &(unmux_piece){line->text, line->text_size, line->stream, line->first, line->last});
    else
        io_put(line->stream, line->prefix, line->prefix_size + line->text_size);
    return true;
}

/* Before the input ends, a line lacks its newline only if a different prefix has ended it. */
static bool put_ended_line(void *context, const unmux_line *line)
{
    put_line(context, line);
    if (line->last && line->stream != UNMUX_DAEMON_ERROR &&
        (line->text_size == 0 || line->text[line->text_size - 1] != '\n'))
        io_put(line->stream, "\n", 1);
    return true;
}

static void write_lines(unmux_input in)
{
    unmux_drain_lines(&decoder, &in, NULL, &lines, put_ended_line, NULL);
    io_flush();
}

/* Lists the frame that the decoder has reached, once its header is complete. */
static void list_frame(void)
{
    const uint64_t payload = unlisted + UNMUX_HEADER_SIZE, end = decoder.offset + decoder.remaining;
    char row[64];

    if (decoder.mode == UNMUX_RAW || decoder.offset < payload)
        return;
    int size = snprintf(row, sizeof row, "%" PRIu64 "\t%d\t%" PRIu64 "\n", unlisted, decoder.stream,
                        end - payload);
    io_put(UNMUX_STDOUT, row, (size_t)size);
    unlisted = end;
}

static void write_list(unmux_input in)
{
    for (unmux_piece piece; unmux_next(&decoder, &in, &piece);) {
        list_frame();
        if (piece.stream == UNMUX_DAEMON_ERROR)
            report_message(&piece);
    }
    list_frame();
    io_flush();
}

static void report_stray_frame(void)
{
    io_tellf("unmux: no header at offset 0, but a frame at offset %" PRIu64 "\n%s", stray.found,
             causes);
}

/* A stray frame is only a suspicion, so it is reported and the output goes on. */
static void decode_and_search(void (*decode)(unmux_input), unmux_input in)
{
    const size_t searched = stray_scan(&stray, in);

    decode((unmux_input){in.data, searched});
    if (in.size == 0)
        stray_finish(&stray);
    if (stray.found) {
        report_stray_frame();
        decode((unmux_input){in.data + searched, in.size - searched});
    }
}

static int verdict(void)
{
    const unmux_error error = unmux_finish(&decoder);

    end_message();
    if (stray.found)
        return EXIT_MALFORMED;
    if (!error)
        return daemon_failed ? EXIT_DAEMON_ERROR : EXIT_SUCCESS;
    io_tellf("unmux: %s at offset %" PRIu64, unmux_strerror(error), decoder.offset);
    if (error == UNMUX_CUT_PAYLOAD)
        io_tellf(" (%" PRIu32 " more expected)", decoder.remaining);
    if (error == UNMUX_CUT_HEADER && decoder.mode == UNMUX_AUTO)
        io_tellf(" (if this is TTY output, use --raw)");
    if (error == UNMUX_BAD_STREAM && decoder.offset > 0)
        io_tellf(" (was the capture edited, or saved as text?)");
    io_tellf("\n");
    if (error == UNMUX_CUT_HEADER || error == UNMUX_CUT_PAYLOAD)
        return EXIT_TRUNCATED;
    if (error != UNMUX_TOO_LONG && decoder.offset == 0)
        io_tellf("%s", causes);
    return EXIT_MALFORMED;
}

int main(int argc, char **argv)
{
    static uint8_t out_line[LINE_CAPACITY], err_line[LINE_CAPACITY];
    void (*decode)(unmux_input) = write_payloads;
    unmux_input in;

    atexit(check_stdout);
    const options o = parse_options(argc, argv);
    if (o.list)
        decode = write_list;
    if (o.lines)
        decode = write_lines;
    decoder = (unmux_decoder){.mode = o.mode, .max_frame = o.max_frame};
    lines = (unmux_lines){.out = {.data = out_line, .capacity = sizeof out_line},
                          .err = {.data = err_line, .capacity = sizeof err_line},
                          .timestamps = o.timestamps,
                          .details = o.details,
                          .split_stamps = o.split_stamps};
    splitter.path = unmux_fastest_path();
    io_open(&o, &splitter);

    do {
        in = io_read();
        if (o.mode == UNMUX_AUTO && !stray.found)
            decode_and_search(decode, in);
        else
            decode(in);
    } while (in.size > 0 && !decoder.error);

    unmux_finish_lines(&lines, put_line, NULL);
    if (o.list && decoder.mode == UNMUX_RAW)
        io_tellf("unmux: the input is raw, so it has no frames to list\n");
    const int status = verdict();
    io_close();
    return status;
}
