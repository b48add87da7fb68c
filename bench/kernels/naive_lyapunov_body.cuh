// A map's body with the arithmetic of openmp_lyapunov.c, its double literal included.
float x = start;
float sum = 0;
for (int step = 0; step < steps; step++) {
    sum += logf(fabsf(r - 2 * r * x));
    x = r * x * (1.0 - x);
}
exponent = sum / steps;
