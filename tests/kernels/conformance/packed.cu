// The intrinsics over bytes and halfwords of a word.
// warpwatch: --block 128 --grid 4 -n 512 results=zeros@42*512
#include "record.h"

__global__ void packed(const int *as, const int *bs, const int *cs, long long *results)
{
    recorder out(results);
    int a = as[rank_in_grid()];
    int b = bs[rank_in_grid()];
    int c = cs[rank_in_grid()];
    out << __vadd4(a, b); // pack(s8(a) + s8(b))
    out << __vsub4(a, b); // pack(s8(a) - s8(b))
    out << __vaddss4(a, b); // pack(clip(s8(a) + s8(b), -128, 127))
    out << __vaddus4(a, b); // pack(minimum(u8(a) + u8(b), 255))
    out << __vsubus4(a, b); // pack(maximum(u8(a) - u8(b), 0))
    out << __vabsdiffs4(a, b); // pack(abs(s8(a) - s8(b)))
    out << __vabsdiffu4(a, b); // pack(abs(u8(a) - u8(b)))
    out << __vavgu4(a, b); // pack(u8(a) + u8(b) + 1 >> 1)
    out << __vavgs4(a, b); // pack(sign(s8(a) + s8(b)) * (abs(s8(a) + s8(b)) + 1 >> 1))
    out << __vhaddu4(a, b); // pack(u8(a) + u8(b) >> 1)
    out << __vmins4(a, b); // pack(minimum(s8(a), s8(b)))
    out << __vmaxu4(a, b); // pack(maximum(u8(a), u8(b)))
    out << __vcmpeq4(a, b); // pack(-1 * (u8(a) == u8(b)))
    out << __vcmplts4(a, b); // pack(-1 * (s8(a) < s8(b)))
    out << __vsetgeu4(a, b); // pack(1 * (u8(a) >= u8(b)))
    out << __vabs4(a); // pack(abs(s8(a)))
    out << __vabsss4(a); // pack(minimum(abs(s8(a)), 127))
    out << __vneg4(a); // pack(-s8(a))
    out << __vsadu4(a, b); // sum(abs(u8(a) - u8(b)))
    out << __vadd2(a, b); // pack(s16(a) + s16(b))
    out << __vsub2(a, b); // pack(s16(a) - s16(b))
    out << __vaddss2(a, b); // pack(clip(s16(a) + s16(b), -32768, 32767))
    out << __vaddus2(a, b); // pack(minimum(u16(a) + u16(b), 65535))
    out << __vsubus2(a, b); // pack(maximum(u16(a) - u16(b), 0))
    out << __vabsdiffs2(a, b); // pack(abs(s16(a) - s16(b)))
    out << __vabsdiffu2(a, b); // pack(abs(u16(a) - u16(b)))
    out << __vavgu2(a, b); // pack(u16(a) + u16(b) + 1 >> 1)
    out << __vavgs2(a, b); // pack(sign(s16(a) + s16(b)) * (abs(s16(a) + s16(b)) + 1 >> 1))
    out << __vhaddu2(a, b); // pack(u16(a) + u16(b) >> 1)
    out << __vmins2(a, b); // pack(minimum(s16(a), s16(b)))
    out << __vmaxu2(a, b); // pack(maximum(u16(a), u16(b)))
    out << __vcmpeq2(a, b); // pack(-1 * (u16(a) == u16(b)))
    out << __vcmplts2(a, b); // pack(-1 * (s16(a) < s16(b)))
    out << __vsetgeu2(a, b); // pack(1 * (u16(a) >= u16(b)))
    out << __vabs2(a); // pack(abs(s16(a)))
    out << __vabsss2(a); // pack(minimum(abs(s16(a)), 32767))
    out << __vneg2(a); // pack(-s16(a))
    out << __vsadu2(a, b); // sum(abs(u16(a) - u16(b)))
    out << __dp4a(a, b, c); // signed(sum(s8(a) * s8(b)) + c)
    out << __dp4a(unsigned(a), unsigned(b), unsigned(c)); // u32(sum(u8(a) * u8(b)) + c)
    out << __dp2a_lo(a, b, c); // signed(sum(s16(a) * s8(b)[:2]) + c)
    out << __dp2a_hi(unsigned(a), unsigned(b), unsigned(c)); // u32(sum(u16(a) * u8(b)[2:]) + c)
}
