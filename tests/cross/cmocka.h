/* Stands in for cmocka under qemu-user. Debian has cmocka for other processors only through
 * multiarch, which would change the machine's package settings. The first failure ends the run. */
#ifndef TESTS_CROSS_CMOCKA_H
#define TESTS_CROSS_CMOCKA_H

#include <stdio.h>
#include <stdlib.h>

struct CMUnitTest {
    const char *name;
    void (*test_func)(void **state);
};

#define fail_msg(...) (fprintf(stderr, __VA_ARGS__), fputc('\n', stderr), exit(1))
#define assert_true(claim) ((claim) ? (void)0 : fail_msg("%s:%d: %s", __FILE__, __LINE__, #claim))
#define assert_false(claim) assert_true(!(claim))
#define assert_int_equal(a, b) assert_true((uint64_t)(a) == (uint64_t)(b))
#define assert_in_range(n, low, high) assert_true((uint64_t)(n) - (low) <= (uint64_t)(high) - (low))
#define assert_string_equal(a, b) assert_true(strcmp(a, b) == 0)
#define assert_memory_equal(a, b, size) assert_true(memcmp(a, b, size) == 0)
#define _cmocka_run_group_tests(name, tests, count, setup, teardown) run_tests(name, tests, count)

static inline int run_tests(const char *name, const struct CMUnitTest *tests, size_t count)
{
    for (size_t i = 0; i < count; i++)
        tests[i].test_func(NULL);
    printf("  %s: %zu passed\n", name, count);
    return 0;
}

#endif
