/* Buffers that end against a page with no access, so that an overrun faults in any build. One whose
 * size is a number of whole pages also starts against one. Pages cost nothing until touched. */
#ifndef MODEL_GUARD_H
#define MODEL_GUARD_H

#include <stddef.h>
#include <stdint.h>

uint8_t *guard_alloc(size_t size);
void guard_free(uint8_t *buffer, size_t size);

#endif
