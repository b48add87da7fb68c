// Judging the identity of the user's own operation. It is any expression, so only running it tells.
#define WW_CHECKS_IDENTITY
namespace ww_vectors {

// As in programs.c.
enum identity_verdict : unsigned char { is_sound, does_not_fit, is_not_neutral };

// A float may be rounded, but not to infinity.
template <class T, class Given> __device__ bool fits(Given given)
{
    if constexpr (limits<T>::is_float)
        return predicates::isinf(T(given)) == predicates::isinf(given);
    else if constexpr (limits<Given>::is_float)
        return double(given) >= double(limits<T>::lowest()) &&
               double(given) < double(limits<T>::highest()) + 1 && Given(T(given)) == given;
    else
        return Given(T(given)) == given && (T(given) < T(0)) == (given < Given(0));
}

// -1 and ~0 stand for an unsigned type's highest value, which suits `&` and min, but not max.
template <class Operation, class Given> __device__ bool stands_for_all_ones(Given given)
{
    typedef result_of<Operation> T;
    if constexpr (limits<T>::is_signed || limits<Given>::is_float)
        return false;
    else
        return given == Given(-1) && Operation::combine(T(given), T(0)) == T(0);
}

// Nearly, since an operation such as log(exp(left) + exp(right)) rounds.
template <class Operation> __device__ bool keeps(double value)
{
    typedef result_of<Operation> T;
    double change = double(Operation::combine(Operation::identity(), T(value))) - value;
    return change > -0.0625 && change < 0.0625;
}

// The identity is combined in as often as the device has partial results, so it must leave itself
// unchanged. It must also keep 1, or a half where 1 wraps round. Nothing negative is tried: 0 is a
// sound identity for a max of magnitudes.
template <class Operation> __device__ void judge_identity(void *verdict)
{
    auto given = +computed_as<decltype(Operation::ww_given_identity())>(
        Operation::ww_given_identity());
    identity_verdict found = does_not_fit;
    if (fits<result_of<Operation>>(given) || stands_for_all_ones<Operation>(given)) {
        auto once = Operation::identity();
        auto twice = Operation::combine(once, once);
        bool keeps_itself = twice == once || (twice != twice && once != once);
        bool keeps_others = keeps<Operation>(1) ||
                            (limits<result_of<Operation>>::is_float && keeps<Operation>(0.5));
        found = keeps_itself && keeps_others ? is_sound : is_not_neutral;
    }
    if (threadIdx.x == 0)
        *(identity_verdict *)verdict = found;
}

} // namespace ww_vectors
