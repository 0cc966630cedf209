/* ASan's settings for the engines' own use of the heap, which the kernel never touches. By default
 * a stack is recorded for each allocation, and 256 MiB of freed memory is held back, so that most
 * runs fault in a new page. A user's decoder may allocate, so it keeps the defaults. */

/* NOLINTBEGIN(bugprone-reserved-identifier): ASan chose the name */
const char *__asan_default_options(void);

const char *__asan_default_options(void)
{
    return "malloc_context_size=0:quarantine_size_mb=1";
}
/* NOLINTEND(bugprone-reserved-identifier) */
