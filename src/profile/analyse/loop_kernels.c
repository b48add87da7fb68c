/* Finding the sequence of kernels that a loop repeats, in fixed memory. */
#include "profile/analyse/loop_kernels.h"

#include <string.h>

static int32_t extend_streaks(loop_kernels *finder, int32_t name)
{
    int32_t most_covered = 0;
    for (int32_t i = 0; i < LONGEST_LOOP; i++) {
        int32_t streak = finder->recent[i] == name ? finder->streaks[i] + 1 : 0;
        int32_t covered = streak > i ? streak + i + 1 : 0;
        finder->streaks[i] = streak;
        most_covered = covered > most_covered ? covered : most_covered;
    }
    return most_covered;
}

void loop_kernels_add(loop_kernels *finder, int32_t name)
{
    size_t covered = (size_t)extend_streaks(finder, name);
    memmove(finder->recent + 1, finder->recent, sizeof finder->recent - sizeof name);
    finder->recent[0] = name;
    if (covered <= finder->covered)
        return;
    size_t length = 1;
    while ((size_t)finder->streaks[length - 1] + length != covered)
        length++;
    finder->length = length;
    finder->covered = covered;
    for (size_t age = 0; age < length; age++)
        finder->names[(covered - 1 - age) % length] = finder->recent[age];
}
