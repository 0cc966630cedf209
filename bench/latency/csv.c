/* The result files. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "result.h"
#include "settings.h"

static FILE *csv, *timeline;

static FILE *open_csv(const char *path)
{
    FILE *file = path ? fopen(path, settings.append ? "a" : "w") : NULL;

    if (path && !file)
        err(EXIT_FAILURE, "%s", path);
    return file;
}

static double or_zero(double cut)
{
    return isinf(cut) ? 0 : cut;
}

/* Writes a strategy's row, or else the names of its columns. */
static void write_row(const comparison *c, const summary *s, bool names)
{
    const result *r = &s->median;
    const struct column {
        const char *name;
        double number;
        const char *text;
    } columns[] = {
        {"scenario", .text = settings.label},
        {"drain", .text = s->strategy.name},
        {"connections", .number = s->strategy.unloaded ? 0 : (double)settings.connections},
        {"p50_us", .number = r->p50},
        {"p99_us", .number = r->p99},
        {"max_us", .number = s->high.max},
        {"frames_per_s", .number = r->frames_per_s},
        {"bytes_per_s", .number = r->bytes_per_s},
        {"p75_us", .number = r->p75},
        {"p90_us", .number = r->p90},
        {"p95_us", .number = r->p95},
        {"p999_us", .number = r->p999},
        {"p50_low_us", .number = s->low.p50},
        {"p50_high_us", .number = s->high.p50},
        {"p99_low_us", .number = s->low.p99},
        {"p99_high_us", .number = s->high.p99},
        {"frames_low_per_s", .number = s->low.frames_per_s},
        {"frames_high_per_s", .number = s->high.frames_per_s},
        {"samples", .number = r->samples},
        {"unanswered", .number = r->unanswered},
        {"timer_p50_us", .number = r->timer_p50},
        {"timer_p99_us", .number = r->timer_p99},
        {"least_share", .number = r->least_share},
        {"cpu_percent", .number = r->cpu_percent},
        {"peak_kib", .number = r->peak_kib},
        {"workload", .text = settings.workload},
        {"sink_ns", .number = (double)settings.sink_ns},
        {"budget_bytes", .number = (double)settings.budget_bytes},
        {"budget_frames", .number = (double)settings.budget_frames},
        {"budget_us", .number = (double)settings.budget_us},
        {"late_bytes", .number = (double)settings.late_joiner},
        {"milliseconds", .number = (double)settings.milliseconds},
        {"repeats", .number = (double)settings.repeats},
        {"turn_us", .number = (double)s->strategy.turn_ns / 1e3},
        {"cut_us", .number = or_zero(s->low.cut)},
        {"feeder_late_us", .number = s->high.feeder_late},
        {"probe_frames", .number = (double)settings.probe_frames},
        {"rate", .number = (double)settings.rate},
        {"load", .number = share_of_loop()},
        {"request_p50_us", .number = r->request_p50},
        {"request_p99_us", .number = r->request_p99},
        {"request_max_us", .number = s->high.request_max},
        {"baseline", .text = c->baseline->strategy.name},
        {"speed", .number = s->speed.median},
        {"speed_low", .number = s->speed.low},
        {"speed_high", .number = s->speed.high},
        {"cpu_speed", .number = s->cpu_speed.median},
        {"cpu_speed_low", .number = s->cpu_speed.low},
        {"cpu_speed_high", .number = s->cpu_speed.high},
        {"source", .text = settings.docker ? "dockerd" : "simulated"},
        {"delivered", .number = r->delivered},
        {"busy_p50_us", .number = r->busy_p50},
        {"busy_p99_us", .number = r->busy_p99},
        {"busy_cut_us", .number = or_zero(s->low.busy_cut)},
        {"stolen_percent", .number = r->stolen_percent},
    };
    const size_t count = sizeof columns / sizeof *columns;

    for (size_t i = 0; i < count; i++) {
        if (names)
            fputs(columns[i].name, csv);
        else if (columns[i].text)
            fputs(columns[i].text, csv);
        else if (!isnan(columns[i].number))
            fprintf(csv, columns[i].number < 100 ? "%.4g" : "%.0f", columns[i].number);
        fputc(i + 1 < count ? ',' : '\n', csv);
    }
}

void open_files(void)
{
    csv = open_csv(settings.csv);
    timeline = open_csv(settings.timeline);
}

static void write_slices(const summary *s)
{
    for (uint64_t i = 0; i < SLICES; i++) {
        const struct slice *slice = &s->median.slices[i];

        fprintf(timeline, "%s,%s,%" PRIu64 ",%.3f,%.0f,%.1f,%.1f,%.1f\n", settings.label,
                s->strategy.name, settings.milliseconds * (i + 1) / SLICES, slice->load,
                slice->backlog, slice->p50, slice->p99, or_zero(s->low.cut));
    }
}

void write_files(const comparison *c)
{
    static bool begun; /* a pipe has no position to say so */

    if (csv && !begun && ftell(csv) <= 0)
        write_row(c, c->rows, true);
    if (timeline && !begun && ftell(timeline) <= 0)
        fputs("scenario,drain,ms,load,backlog_bytes,p50_us,p99_us,cut_us\n", timeline);
    begun = true;
    for (const summary *s = c->rows; s < c->rows + c->count; s++) {
        if (csv)
            write_row(c, s, false);
        if (timeline)
            write_slices(s);
    }
}

void close_files(void)
{
    if (csv && fclose(csv) != 0)
        err(EXIT_FAILURE, "%s", settings.csv);
    if (timeline && fclose(timeline) != 0)
        err(EXIT_FAILURE, "%s", settings.timeline);
}
