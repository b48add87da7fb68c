// cuRAND's default generator, Marsaglia's xorwow, and Sobol's sequence. Their integers and uniform
// values are the same as on a GPU.
namespace ww {

// The shift register. Its step is linear over its bits, so a matrix can leap over many steps.
struct xorshift {
    unsigned words[5];
};
constexpr int xorshift_bits = 160;
constexpr int subsequence_power = 67;

// leaps[k][b] is what the register with only bit b set becomes after 2^k steps.
static xorshift leaps[subsequence_power + 64][xorshift_bits];

WW_UNSEEN_INLINE void step(xorshift &state)
{
    unsigned oldest = state.words[0] ^ state.words[0] >> 2, newest = state.words[4];
    for (int i = 0; i < 4; i++)
        state.words[i] = state.words[i + 1];
    state.words[4] = newest ^ newest << 4 ^ oldest ^ oldest << 1;
}

WW_UNSEEN static xorshift leap(xorshift state, int power)
{
    xorshift after = {};
    for (int word = 0; word < 5; word++)
        for (unsigned bits = state.words[word]; bits; bits &= bits - 1)
            for (int i = 0; i < 5; i++)
                after.words[i] ^= leaps[power][32 * word + __builtin_ctz(bits)].words[i];
    return after;
}

// Of a whole program's constructors, only those of this priority run on the device.
__attribute__((constructor(101))) WW_UNSEEN static void prepare_leaps()
{
    for (int bit = 0; bit < xorshift_bits; bit++) {
        leaps[0][bit].words[bit / 32] = 1u << bit % 32;
        step(leaps[0][bit]);
    }
    for (int power = 1; power < subsequence_power + 64; power++)
        for (int bit = 0; bit < xorshift_bits; bit++)
            leaps[power][bit] = leap(leaps[power - 1][bit], power - 1);
}

static inline void leap_by(xorshift &state, uint64_t count, int power)
{
    for (; count > 0; count /= 2, power++)
        if (count % 2)
            state = leap(state, power);
}

constexpr unsigned weyl_step = 362437;

// These give values in (0, 1].
static inline float uniform_float(unsigned bits) { return fma(float(bits), 0x1p-32f, 0x1p-33f); }
static inline double uniform_double(uint64_t bits) { return fma(double(bits), 0x1p-53, 0x1p-54); }

} // namespace ww

// Laid out as on a GPU, so that an array of states means the same on both.
typedef struct curandStateXORWOW {
    unsigned weyl;
    ww::xorshift shifted;
    int has_spare_float, has_spare_double;
    float spare_float;
    double spare_double;
} curandStateXORWOW_t, curandState, curandState_t;

static inline void skipahead(uint64_t count, curandState *state)
{
    ww::leap_by(state->shifted, count, 0);
    state->weyl += ww::weyl_step * unsigned(count);
}

static inline void skipahead_sequence(uint64_t count, curandState *state)
{
    ww::leap_by(state->shifted, count, ww::subsequence_power);
}

static inline void curand_init(uint64_t seed, uint64_t subsequence, uint64_t offset,
                               curandState *state)
{
    unsigned low = (unsigned(seed) ^ 0xaad26b49) * 1099087573;
    unsigned high = (unsigned(seed >> 32) ^ 0xf7dcefdd) * 2591861531u;
    *state = {6615241 + low + high,
              {{123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low}}};
    skipahead_sequence(subsequence, state);
    skipahead(offset, state);
}

static inline unsigned curand(curandState *state)
{
    ww::xorshift shifted = state->shifted;
    ww::step(shifted);
    state->shifted = shifted;
    return shifted.words[4] + (state->weyl += ww::weyl_step);
}

static inline float curand_uniform(curandState *state) { return ww::uniform_float(curand(state)); }

static inline double curand_uniform_double(curandState *state)
{
    uint64_t low = curand(state);
    return ww::uniform_double(low ^ uint64_t(curand(state)) << 21);
}

// Box and Muller's method gives two values, and the single forms keep the second for the next call.
static inline float2 curand_normal2(curandState *state)
{
    float radius = sqrt(-2 * log(curand_uniform(state)));
    float angle = curand_uniform(state) * 6.2831855f;
    return {radius * sin(angle), radius * cos(angle)};
}

static inline double2 curand_normal2_double(curandState *state)
{
    double radius = sqrt(-2 * log(curand_uniform_double(state)));
    double half_turns = 2 * curand_uniform_double(state);
    return {radius * sinpi(half_turns), radius * cospi(half_turns)};
}

#define WW_NORMAL(suffix, T)                                                                       \
    static inline T curand_normal##suffix(curandState *state)                                      \
    {                                                                                              \
        state->has_spare_##T = !state->has_spare_##T;                                              \
        if (!state->has_spare_##T)                                                                 \
            return state->spare_##T;                                                               \
        T##2 pair = curand_normal2##suffix(state);                                                 \
        state->spare_##T = pair.y;                                                                 \
        return pair.x;                                                                             \
    }
WW_NORMAL(, float)
WW_NORMAL(_double, double)

// A Sobol point is the exclusive or of the directions that its index's Gray code picks.
#define WW_SOBOL(bits, Word)                                                                       \
    typedef Word curandDirectionVectors##bits##_t[bits];                                           \
    typedef struct curandStateSobol##bits {                                                        \
        Word index, point, unused, directions[bits];                                               \
    } curandStateSobol##bits##_t;                                                                  \
    static inline void curand_init(const Word *directions, Word offset, curandStateSobol##bits *state) \
    {                                                                                              \
        *state = {offset};                                                                         \
        for (int bit = 0; bit < bits; bit++) {                                                     \
            state->directions[bit] = directions[bit];                                              \
            state->point ^= (offset ^ offset >> 1) >> bit & 1 ? directions[bit] : 0;               \
        }                                                                                          \
    }                                                                                              \
    static inline Word curand(curandStateSobol##bits *state)                                       \
    {                                                                                              \
        Word point = state->point;                                                                 \
        state->point ^= state->directions[(__ffsll(++state->index) + bits - 1) % bits];            \
        return point;                                                                              \
    }                                                                                              \
    static inline float curand_uniform(curandStateSobol##bits *state)                              \
    {                                                                                              \
        return ww::uniform_float(curand(state) >> (bits - 32));                                    \
    }
WW_SOBOL(32, unsigned)
WW_SOBOL(64, uint64_t)

static inline double curand_uniform_double(curandStateSobol32 *state)
{
    return (curand(state) + 1.0) * 0x1p-32;
}

static inline double curand_uniform_double(curandStateSobol64 *state)
{
    return ww::uniform_double(curand(state) >> 11);
}
