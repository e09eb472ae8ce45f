/* heat.c: a rod cools, and is saved every ten steps.
 *
 *   cc heat.c -liotide -o heat
 *   iotide run -o heat.iotide -- ./heat
 *   iotide regions heat.iotide
 */
#include <iotide.h>
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 1 << 16, STEPS = 50 };

static double rod[CELLS];

static void diffuse(void)
{
    iotide_region_begin("diffuse");
    for (int i = 1; i < CELLS - 1; i++)
        rod[i] += 0.25 * (rod[i - 1] - 2 * rod[i] + rod[i + 1]);
    iotide_region_end("diffuse");
}

static void save(void)
{
    iotide_region_begin("checkpoint");
    FILE *file = fopen("rod.bin", "wb");
    if (!file || fwrite(rod, sizeof rod, 1, file) != 1 || fclose(file) != 0) {
        perror("rod.bin");
        exit(1);
    }
    iotide_region_end("checkpoint");
}

int main(void)
{
    iotide_metadata_int("cells", CELLS);

    iotide_phase_begin("setup");
    for (int i = 1; i < CELLS - 1; i++)
        rod[i] = 100;
    iotide_phase_end("setup");

    iotide_loop_begin("steps");
    for (int step = 0; step < STEPS; step++) {
        iotide_iteration_begin(step);
        diffuse();
        if (step % 10 == 9)
            save();
    }
    iotide_loop_end("steps");
    return 0;
}
