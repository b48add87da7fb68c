/* Runs the C guide's job, which reports a failure on standard error. */
#include "saxpy.h"

int main(void)
{
    set_up();
#include "block.inc"
    return 0;
}
