#include "strategy.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "programs/common/size.h"
#include "settings.h"

static strategy known[MOST_STRATEGIES]; /* sorted by `order` */
static size_t known_count;

void register_strategy(strategy s)
{
    size_t at = known_count++;

    if (known_count > MOST_STRATEGIES)
        errx(EXIT_FAILURE, "there are more than %d strategies", MOST_STRATEGIES);
    if (!s.label[0])
        memcpy(s.label, s.name, sizeof s.label);
    for (; at > 0 && known[at - 1].order > s.order; at--)
        known[at] = known[at - 1];
    known[at] = s;
}

/* Whether the text is a name, a hyphen and a number of microseconds. */
static bool names_a_turn(const char *text, const char *name, uint64_t *us)
{
    const size_t size = strlen(name);

    return strncmp(text, name, size) == 0 && text[size] == '-' &&
           parse_size(text + size + 1, 1, 1000000, us);
}

static strategy with_turn(const strategy *s, uint64_t us)
{
    strategy changed = *s;

    snprintf(changed.name, sizeof changed.name, "%.10s-%" PRIu64, s->name, us);
    snprintf(changed.label, sizeof changed.label, "%.10s-%" PRIu64, s->label, us);
    changed.turn_ns = 1000 * us;
    return changed;
}

strategy strategy_named(const char *name)
{
    for (const strategy *s = known; s < known + known_count; s++) {
        uint64_t us;

        if (strcmp(name, s->name) == 0 || strcmp(name, s->label) == 0)
            return *s;
        if (s->turn_ns && (names_a_turn(name, s->name, &us) || names_a_turn(name, s->label, &us)))
            return with_turn(s, us);
    }
    errx(EXIT_USAGE, "no strategy is named '%s'; --help lists them", name);
}

static size_t usual_strategies(strategy *chosen)
{
    const bool in_backlog = settings.scenario == scenario_of("backlog") && !settings.rate;
    size_t count = 0;

    for (const strategy *s = known; s < known + known_count; s++)
        if (in_backlog || !s->backlog_only)
            chosen[count++] = *s;
    return count;
}

size_t choose_strategies(strategy chosen[MOST_STRATEGIES])
{
    size_t count = 0;

    if (!settings.strategies)
        return usual_strategies(chosen);
    char *rest = strdupa(settings.strategies);
    for (const char *name; (name = strsep(&rest, ","));) {
        if (count == MOST_STRATEGIES)
            errx(EXIT_USAGE, "--drains takes at most %d names", MOST_STRATEGIES);
        chosen[count++] = strategy_named(name);
    }
    return count;
}

void list_strategies(void)
{
    for (const strategy *s = known; s < known + known_count; s++) {
        printf("  %-11s%s\n", s->name, s->about);
        if (strcmp(s->name, s->label) != 0)
            printf("  %-11sIt is printed as \"%s\".\n", "", s->label);
        if (s->turn_ns)
            printf("  %-11s%s-N has turns of N us.\n", "", s->name);
    }
}
