// The intrinsics that take a 32-bit word as four bytes or two halfwords.
namespace ww {

template <class Lane> static inline int lane_of(unsigned word, int index)
{
    return Lane(word >> 8 * sizeof(Lane) * index);
}

template <class Lane> static inline int clamp_to(int x)
{
    return to_integer<Lane>(float(x));
}

template <class Lane, class Operation>
static inline unsigned map_lanes(unsigned a, unsigned b, Operation operation)
{
    constexpr int bits = 8 * sizeof(Lane);
    unsigned word = 0;
    for (int i = 0; i < 32 / bits; i++)
        word |= (operation(lane_of<Lane>(a, i), lane_of<Lane>(b, i)) & ((1u << bits) - 1)) << bits * i;
    return word;
}

template <class Lane> static inline unsigned sum_lanes(unsigned word)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < 4 / sizeof(Lane); i++)
        sum += lane_of<Lane>(word, i);
    return sum;
}

// Each lane of `a` times a byte of `b`, from the byte `first` on.
template <class Lane, class Byte, class A, class B> static inline unsigned dot(A a, B b, int first)
{
    unsigned sum = 0;
    for (unsigned i = 0; i < 4 / sizeof(Lane); i++)
        sum += lane_of<Lane>(bits_as<unsigned>(a), i) * lane_of<Byte>(bits_as<unsigned>(b), first + i);
    return sum;
}

} // namespace ww

// `result` is an expression over the lanes x and y, of type Lane.
#define WW_PACKED(name, LaneType, result)                                                          \
    static inline unsigned __v##name(unsigned a, unsigned b)                                       \
    {                                                                                              \
        typedef LaneType Lane;                                                                     \
        return ww::map_lanes<Lane>(a, b, [](int x, int y) { return result; });                     \
    }
#define WW_PACKED_TEST(name, Lane, mark)                                                           \
    WW_PACKED(cmp##name, Lane, -(x mark y))                                                        \
    WW_PACKED(set##name, Lane, int(x mark y))
#define WW_PACKED_BY_SIGN(suffix, Type, Unsigned)                                                  \
    WW_PACKED(min##suffix, Type, min(x, y))                                                        \
    WW_PACKED(max##suffix, Type, max(x, y))                                                        \
    WW_PACKED(absdiff##suffix, Type, abs(x - y))                                                   \
    WW_PACKED(avg##suffix, Type, (x + y + (x + y >= 0)) >> 1)                                      \
    WW_PACKED_TEST(lt##suffix, Type, <)                                                            \
    WW_PACKED_TEST(le##suffix, Type, <=)                                                           \
    WW_PACKED_TEST(gt##suffix, Type, >)                                                            \
    WW_PACKED_TEST(ge##suffix, Type, >=)                                                           \
    static inline unsigned __vsad##suffix(unsigned a, unsigned b)                                  \
    {                                                                                              \
        return ww::sum_lanes<Unsigned>(__vabsdiff##suffix(a, b));                                  \
    }
#define WW_PACKED_BY_COUNT(count, Signed, Unsigned)                                                \
    WW_PACKED_BY_SIGN(s##count, Signed, Unsigned)                                                  \
    WW_PACKED_BY_SIGN(u##count, Unsigned, Unsigned)                                                \
    WW_PACKED(add##count, Signed, x + y)                                                           \
    WW_PACKED(sub##count, Signed, x - y)                                                           \
    WW_PACKED(addss##count, Signed, ww::clamp_to<Lane>(x + y))                                     \
    WW_PACKED(subss##count, Signed, ww::clamp_to<Lane>(x - y))                                     \
    WW_PACKED(addus##count, Unsigned, ww::clamp_to<Lane>(x + y))                                   \
    WW_PACKED(subus##count, Unsigned, ww::clamp_to<Lane>(x - y))                                   \
    WW_PACKED(haddu##count, Unsigned, (x + y) >> 1)                                                \
    WW_PACKED_TEST(eq##count, Signed, ==)                                                          \
    WW_PACKED_TEST(ne##count, Signed, !=)                                                          \
    static inline unsigned __vneg##count(unsigned a) { return __vsub##count(0, a); }               \
    static inline unsigned __vnegss##count(unsigned a) { return __vsubss##count(0, a); }           \
    static inline unsigned __vabs##count(unsigned a) { return __vabsdiffs##count(a, 0); }          \
    static inline unsigned __vabsss##count(unsigned a)                                             \
    {                                                                                              \
        return __vmaxs##count(a, __vnegss##count(a));                                              \
    }
WW_PACKED_BY_COUNT(2, short, unsigned short)
WW_PACKED_BY_COUNT(4, signed char, unsigned char)

#define WW_DOT_PRODUCTS(Sum, Pair, Quad, Short, Byte)                                              \
    static inline Sum __dp4a(Quad a, Quad b, Sum c) { return c + ww::dot<Byte, Byte>(a, b, 0); }   \
    static inline Sum __dp2a_lo(Pair a, Quad b, Sum c) { return c + ww::dot<Short, Byte>(a, b, 0); } \
    static inline Sum __dp2a_hi(Pair a, Quad b, Sum c) { return c + ww::dot<Short, Byte>(a, b, 2); }
WW_DOT_PRODUCTS(int, int, int, short, signed char)
WW_DOT_PRODUCTS(int, short2, char4, short, signed char)
WW_DOT_PRODUCTS(unsigned, unsigned, unsigned, unsigned short, unsigned char)
WW_DOT_PRODUCTS(unsigned, ushort2, uchar4, unsigned short, unsigned char)
