// The body of both a map and CuPy's ElementwiseKernel.
float x = start;
float sum = 0;
for (int step = 0; step < steps; step++) {
    x = r * x * (1.0f - x);
    sum += logf(fabsf(r - 2.0f * r * x));
}
exponent = sum / steps;
