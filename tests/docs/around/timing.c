/* Calls the C guide's functions that time a launch. */
#include "saxpy.h"

#include "block.inc"

int main(void)
{
    set_up();
    struct work work = {kernel, {.size = sizeof work.options, .threads = 3}, arguments, 4};
    must(print_time(device, &work));
    return 0;
}
