// An integrator whose state stays in global memory.
// warpwatch: n=1Mi steps=200

__global__ void swing(int n, int steps, float *place, float *speed, float *stiffness)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    for (int step = 0; step < steps; step++) {
        speed[i] -= 0.001f * stiffness[i] * place[i]; // <- memory-in-loop, restrict
        place[i] += 0.001f * speed[i];
    }
}
