/* Calls the functions of docs/library.md. */
#include "saxpy.h"

#include "block.inc"

int main(void)
{
    set_up();
    struct work work = {kernel, {.size = sizeof work.options, .threads = 3}, arguments, 4};
    must(print_time(device, &work));
    return 0;
}
