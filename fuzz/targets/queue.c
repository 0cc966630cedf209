/* The queue under a load that changes, against the promises in its header: see load.h. */
#include "fuzz/harness/load.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const fuzz_input input = fuzz_parse(data, size);

    run_changing_load(&input);
    return 0;
}
