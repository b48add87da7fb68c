/* What mpirun or srun says about this process. */
#include "base/launcher.h"

#include "base/status.h"

#include <stdbool.h>
#include <stdlib.h>

long environment_number(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? strtol(value, NULL, 10) : -1;
}

shard launcher_rank(void)
{
    /* A batch script alone also has a rank and a task count, so there only a step's count holds. */
    static const char *const launchers[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                               {"PMI_RANK", "PMI_SIZE"},
                                               {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"},
                                               {"SLURM_PROCID", "SLURM_NTASKS"}};
    bool is_batch_script = getenv("SLURM_JOB_ID") && !getenv("SLURM_STEP_ID");
    for (size_t i = 0; i < COUNT_OF(launchers) - is_batch_script; i++) {
        long index = environment_number(launchers[i][0]);
        long count = environment_number(launchers[i][1]);
        if (index >= 0 && index < count)
            return (shard){(size_t)index, (size_t)count};
    }
    return (shard){0, 1};
}
