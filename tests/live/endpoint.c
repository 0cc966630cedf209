/* Prints where the follower would find the daemon, and connects to nothing. */
#include <stdio.h>

#include "programs/follow/endpoint.h"

int main(void)
{
    static endpoint e;

    if (!endpoint_from_environment(&e))
        puts("refused");
    else if (e.authority)
        printf("%s %s\n", e.url, e.authority);
    else
        puts(e.socket_path ? e.socket_path : e.url);
    return 0;
}
