/* What the C tests share: cmocka, a main() that runs every TEST, and a buffer of bytes. Only one
 * file of a test program includes this. */
#ifndef TESTS_TEST_H
#define TESTS_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

#include <cmocka.h>

#include "unmux.h"

static struct CMUnitTest registered_tests[256];
static size_t registered_count;

static inline void register_test(const char *name, void (*test)(void **state))
{
    assert_true(registered_count < sizeof registered_tests / sizeof *registered_tests);
    registered_tests[registered_count++] = (struct CMUnitTest){.name = name, .test_func = test};
}

/* Defines a test, which registers itself before main() starts: TEST(it_behaves_so) { ... } */
#define TEST(name)                                                                                 \
    static void name(void **state);                                                                \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        register_test(#name, name);                                                                \
    }                                                                                              \
    static void name(void **state __attribute__((unused)))

int main(int argc, char **argv)
{
    (void)argc;
    assert_true(registered_count > 0);
    return _cmocka_run_group_tests(argv[0], registered_tests, registered_count, NULL, NULL) != 0;
}

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* A string literal as input, and two frames that many tests use. */
#define INPUT(literal) ((unmux_input){(const uint8_t *)(literal), sizeof(literal) - 1})
#define HI "\1\0\0\0\0\0\0\3hi\n"
#define BOOM "\3\0\0\0\0\0\0\5boom\n"

/* Bytes gathered by a test: a stream that it builds, or output that it collects. */
typedef struct bytes {
    size_t size;
    uint8_t data[1 << 20];
} bytes;

static inline void put(bytes *b, const void *data, size_t size)
{
    assert_true(size < sizeof b->data - b->size);
    memcpy(b->data + b->size, data, size);
    b->size += size;
    b->data[b->size] = 0;
}

static inline void put_text(bytes *b, const char *text)
{
    put(b, text, strlen(text));
}

static inline bytes *cleared(bytes *b)
{
    b->size = 0;
    b->data[0] = 0;
    return b;
}

#define assert_text(b, text)                                                                       \
    do {                                                                                           \
        assert_string_equal((const char *)(b)->data, text);                                        \
        assert_int_equal((b)->size, strlen(text));                                                 \
    } while (0)

#endif
