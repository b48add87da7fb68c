/* Runs the C guide's map, and checks what it wrote. */
#include "saxpy.h"

int main(void)
{
    set_up();
#include "block.inc"
    float sums[3];
    must(ww_array_read(c, sums, 3));
    return !(sums[0] == 3 && sums[1] == 6 && sums[2] == 9);
}
