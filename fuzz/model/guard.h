/* Buffers that end against a page with no access, so that an overrun faults in any build. */
#ifndef TESTS_GUARD_H
#define TESTS_GUARD_H

#include <stddef.h>
#include <stdint.h>

uint8_t *guard_alloc(size_t size);
void guard_free(uint8_t *buffer, size_t size);

#endif
