/* unmux-conform: tests any program that decodes Docker's multiplexed stream. */
#include <inttypes.h>

#include "cli/files.h"
#include "cli/stdout.h"
#include "explain.h"
#include "shrink.h"

enum {
    SHELL_CANNOT_RUN = 126,
    SHELL_CANNOT_FIND = 127
};

static options o;
static FILE *csv;
static trial last; /* of the kind being tested: its first failure, if it has had one */
static size_t inputs;

static void take(const input *in)
{
    static bool has_run;

    if (last.fault)
        return;
    copy_input(&last.in, in);
    try_decoder(&o.decoder, &last);
    inputs++;
    if (!has_run && (last.run.status == SHELL_CANNOT_RUN || last.run.status == SHELL_CANNOT_FIND)) {
        fwrite(last.run.output[1].data, 1, last.run.output[1].size, stderr);
        errx(EXIT_TROUBLE, "cannot run the decoder: %s", o.decoder.command);
    }
    has_run = true;
}

static void open_csv(void)
{
    file table = find_output(o.csv);
    const file wire = o.replay ? find_output(o.replay) : (file){0};

    if (overwrites(&table, &wire))
        errx(EXIT_TROUBLE, "%s is both the input and an output", o.replay);
    if ((table.fd < 0 && !open_file(&table, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC)) ||
        !(csv = fdopen(table.opened ? table.fd : dup(table.fd), "w")))
        err(EXIT_TROUBLE, "%s", o.csv);
    setvbuf(csv, NULL, _IOLBF, 0);
    fputs("kind,verdict,fault,inputs,bytes,cuts,stdout,status,peak_mib\n", csv);
}

static void write_row(const char *name, const char *verdict)
{
    const bytes *wanted = &last.payloads[0], *got = &last.run.output[0];
    const char *const output = shared_start(wanted, got) < got->size ? "wrong"
                               : got->size < wanted->size            ? "part"
                                                                     : "all";

    if (csv)
        fprintf(csv, "%s,%s,%s,%zu,%zu,%zu,%s,%d,%" PRIu64 "\n", name, verdict,
                fault_names[last.fault], inputs, last.in.wire.size, count_cuts(&last.in), output,
                last.run.status, last.run.peak >> 20);
}

/* Returns whether the decoder failed. */
static bool give_verdict(const char *name, bool required)
{
    const char *const verdict = !last.fault ? "pass" : required ? "FAIL" : "lacks";

    printf("%-14s%-7s", name, verdict);
    if (last.fault && required)
        puts(fault_names[last.fault]);
    else if (last.fault)
        printf("optional; --kinds %s requires it\n", name);
    else
        printf("%zu input%s\n", inputs, inputs == 1 ? "" : "s");
    write_row(name, verdict);
    if (last.fault && required)
        explain(&o, &last);
    return last.fault && required;
}

static bool test_kinds(void)
{
    static source s = {.take = take};
    int failed = 0, required = 0;

    s.captures = o.captures;
    for (int i = 0; i < KINDS; i++) {
        if (!o.tested[i])
            continue;
        last.fault = FAULT_NONE;
        inputs = 0;
        s.random = o.seed; /* so that a kind is the same with or without the others */
        kinds[i].make(&s);
        if (last.fault && o.required[i])
            shrink(&o.decoder, &last);
        if (give_verdict(kinds[i].name, o.required[i])) {
            save_output(&o, kinds[i].name, &last);
            save_input(&o, kinds[i].name, &last);
            failed++;
        }
        required += o.required[i];
    }
    printf("\nPassed %d of %d required kinds.\n", required - failed, required);
    return failed == 0;
}

static bool replay(const input *in)
{
    take(in);

    const bool failed = give_verdict("replay", true);
    save_output(&o, "replay", &last);
    return !failed;
}

static void load(input *in)
{
    add_file(in, o.replay);
    cut_as_asked(&o, in);
    if (shape_of(in) == SHAPE_UNCLEAR)
        errx(EXIT_TROUBLE, "%s is too short to tell a header from TTY output", o.replay);
}

int main(int argc, char **argv)
{
    static input in;

    atexit(check_stdout);
    o = parse_options(argc, argv);
    for (int fd = 0; fd <= STDERR_FILENO; fd++) /* or a pipe would take its number */
        if (!inherited(fd, NULL).exists)
            errx(EXIT_TROUBLE, "descriptor %d is closed", fd);
    setvbuf(stdout, NULL, _IOLBF, 0);
    if (o.replay)
        load(&in);
    if (o.csv)
        open_csv();

    const bool passed = o.replay ? replay(&in) : test_kinds();
    if (csv && (ferror(csv) || fclose(csv) != 0))
        err(EXIT_TROUBLE, "%s", o.csv);
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
