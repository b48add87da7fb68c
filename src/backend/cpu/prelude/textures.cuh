// Reading textures as the programming guide's "Texture Fetching" says, and using surfaces.

// An image has this symbol only if its code uses a texture or a surface.
extern "C" {
WW_EXPORT_IF_USED inline char ww_uses_textures;
}

enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

namespace ww {

// As in the hardware, a fetch gives four words, whatever type the caller then takes them for.
union texel {
    unsigned words[4];
    float reals[4];
};

// The checker sees the reads of texels, but not of their description. It finds their lines only
// where all is inlined.
#ifdef WW_CHECKED
typedef cpu_texture texture_view;
#define WW_RARE inline
#else
typedef const cpu_texture &texture_view;
#define WW_RARE __attribute__((noinline, unused))
#endif

template <class = void> WW_UNSEEN static texture_view texture_of(unsigned long long handle)
{
    return *reinterpret_cast<const cpu_texture *>(handle + ww_uses_textures);
}

// An image that is read with fewer dimensions than it has gives its first row or layer.
static inline long side_of(const cpu_texture &image, int axis)
{
    return image.sides[axis] ? image.sides[axis] : 1;
}

static inline unsigned char *texel_address(const cpu_texture &image, long x_bytes, long y, long z)
{
    return image.texels + (z * side_of(image, 1) + y) * image.pitch_bytes + x_bytes;
}

static inline float widen_half(unsigned bits)
{
    unsigned exponent = bits >> 10 & 31, fraction = bits & 1023;
    float size = exponent == 0   ? fraction * 0x1p-24f
                 : exponent < 31 ? (1024 + fraction) * 0x1p-25f * float(1u << exponent)
                 : fraction      ? __builtin_nanf("")
                                 : __builtin_inff();
    return bits >> 15 ? -size : size;
}

static WW_RARE texel load_any_texel(const cpu_texture &image, long x, long y, long z)
{
    unsigned bytes = image.channel_bytes, spare_bits = 32 - 8 * bytes;
    const unsigned char *place = texel_address(image, x * bytes * image.channels, y, z);
    texel loaded = {};
    for (unsigned i = 0; i < image.channels; i++, place += bytes) {
        unsigned word = bytes == 1   ? *place
                        : bytes == 2 ? *reinterpret_cast<const unsigned short *>(place)
                                     : *reinterpret_cast<const unsigned *>(place);
        bool is_signed = image.kind == CPU_TEXEL_SIGNED;
        if (is_signed)
            word = int(word << spare_bits) >> spare_bits;
        loaded.words[i] = word;
        if (image.kind == CPU_TEXEL_FLOAT && bytes == 2) {
            loaded.reals[i] = widen_half(word);
        } else if (image.kind != CPU_TEXEL_FLOAT && image.has_normalised_reads) {
            float scaled = float(int(word)) / float(~0u >> (spare_bits + is_signed));
            loaded.reals[i] = scaled < -1 ? -1 : scaled;
        }
    }
    return loaded;
}

static inline texel load_texel(const cpu_texture &image, long x, long y, long z)
{
#ifndef WW_CHECKED
    if (image.channel_bytes == 4 && image.channels == 1)
        return {{*reinterpret_cast<const unsigned *>(texel_address(image, 4 * x, y, z))}};
#endif
    return load_any_texel(image, x, y, z);
}

// Returns -1 for the border.
static inline long fold_index(const cpu_texture &image, int axis, long index)
{
    long side = side_of(image, axis);
    if (index >= 0 && index < side)
        return index;
    if (image.address_modes[axis] == CPU_TEXTURE_CLAMP)
        return index < 0 ? 0 : side - 1;
    if (image.address_modes[axis] == CPU_TEXTURE_BORDER)
        return -1;
    long period = image.address_modes[axis] == CPU_TEXTURE_MIRROR ? 2 * side : side;
    index = (index % period + period) % period;
    return index < side ? index : period - 1 - index;
}

// Two neighbours along one axis, and the second's weight.
struct texel_span {
    long indices[2];
    float weight;
};

static inline texel_span span_at(const cpu_texture &image, int axis, float coordinate, bool blends)
{
    constexpr double far = 0x1p40, weight_steps = 256;
    double place = coordinate != coordinate ? 0 : coordinate;
    if (image.has_normalised_coordinates)
        place = float(place * side_of(image, axis));
    place = (place < -far ? -far : place > far ? far : place) - (blends ? 0.5 : 0);
    double first = __builtin_floor(place);
    double weight = __builtin_floor((place - first) * weight_steps + 0.5) / weight_steps;
    return {{fold_index(image, axis, long(first)), fold_index(image, axis, long(first) + 1)},
            blends ? float(weight) : 0};
}

static inline texel texel_or_border(const cpu_texture &image, long x, long y, long z)
{
    if (x >= 0 && y >= 0 && z >= 0)
        return load_texel(image, x, y, z);
    texel border = {};
    for (unsigned i = 0; i < image.channels; i++)
        border.words[i] = image.border[i];
    return border;
}

static inline texel blend(const cpu_texture &image, texel_span x, texel_span y, texel_span z)
{
    if (!image.is_linear)
        return texel_or_border(image, x.indices[0], y.indices[0], z.indices[0]);
    double sums[4] = {};
    int corner_count = z.weight != 0 ? 8 : y.weight != 0 ? 4 : 2;
#pragma GCC unroll 1
    for (int corner = 0; corner < corner_count; corner++) {
        int i = corner & 1, j = corner >> 1 & 1, k = corner >> 2;
        double weight = double(i ? x.weight : 1 - x.weight) * (j ? y.weight : 1 - y.weight) *
                        (k ? z.weight : 1 - z.weight);
        if (weight == 0)
            continue;
        texel part = texel_or_border(image, x.indices[i], y.indices[j], z.indices[k]);
        for (unsigned channel = 0; channel < image.channels; channel++)
            sums[channel] += weight * part.reals[channel];
    }
    texel blended;
    for (int channel = 0; channel < 4; channel++)
        blended.reals[channel] = float(sums[channel]);
    return blended;
}

static WW_RARE texel sample_anyhow(const cpu_texture &image, int axes, float x, float y, float z,
                                   int layer)
{
    long last = side_of(image, 2) - 1;
    texel_span spans[3] = {{}, {}, {{layer < 0 ? 0 : layer > last ? last : layer}}};
    const float coordinates[3] = {x, y, z};
    for (int axis = 0; axis < axes; axis++)
        spans[axis] = span_at(image, axis, coordinates[axis], image.is_linear);
    return blend(image, spans[0], spans[1], spans[2]);
}

// Most fetches take one texel from inside the image.
static inline texel sample(const cpu_texture &image, int axes, float x, float y, float z, int layer)
{
#ifndef WW_CHECKED
    const float coordinates[3] = {x, y, z};
    long indices[3] = {};
    bool is_plain = !image.is_linear && layer == 0;
    for (int axis = 0; axis < axes; axis++) {
        float side = image.sides[axis];
        float place = coordinates[axis] * (image.has_normalised_coordinates ? side : 1);
        is_plain = is_plain && place >= 0 && place < side;
        indices[axis] = is_plain ? long(place) : 0;
    }
    if (is_plain)
        return load_texel(image, indices[0], indices[1], indices[2]);
#endif
    return sample_anyhow(image, axes, x, y, z, layer);
}

static inline texel sample_cube(cpu_texture image, float x, float y, float z, int layer)
{
    float across = __builtin_fabsf(x), up = __builtin_fabsf(y), deep = __builtin_fabsf(z);
    int face = across > up && across > deep ? x < 0 : up > deep ? 2 + (y < 0) : 4 + (z < 0);
    const float major[3] = {across, up, deep};
    const float s[6] = {-z, z, x, x, x, -x}, t[6] = {-y, -y, z, -z, -y, -y};
    image.has_normalised_coordinates = true;
    return sample(image, 2, (s[face] / major[face / 2] + 1) / 2, (t[face] / major[face / 2] + 1) / 2,
                  0, 6 * layer + face);
}

template <class T> static inline auto lane_of(int) -> decltype(T::x);
template <class T> static inline T lane_of(...);

template <class T> static inline T texel_as(texel fetched)
{
    typedef decltype(lane_of<T>(0)) Lane;
    constexpr unsigned count = sizeof(T) / sizeof(Lane);
    static_assert(sizeof(Lane) <= 4 && count != 3, "a texture has no texels of this type");
    union {
        T whole;
        Lane lanes[count];
    } result;
    for (unsigned i = 0; i < count; i++)
        result.lanes[i] = Lane(0.5) != 0 ? Lane(fetched.reals[i]) : Lane(fetched.words[i]);
    return result.whole;
}

// NULL for a place outside that reads as zero.
template <class T>
static inline T *surface_place(unsigned long long handle, long x_bytes, long y, long z, int mode)
{
    texture_view image = texture_of(handle);
    long row_bytes = side_of(image, 0) * image.channels * image.channel_bytes;
    long place[3] = {x_bytes, y, z};
    const long lasts[3] = {row_bytes - long(sizeof(T)), side_of(image, 1) - 1, side_of(image, 2) - 1};
    for (int axis = 0; axis < 3; axis++) {
        if (place[axis] >= 0 && place[axis] <= lasts[axis])
            continue;
        if (mode == cudaBoundaryModeZero)
            return nullptr;
        if (mode == cudaBoundaryModeTrap)
            __builtin_trap();
        place[axis] = place[axis] < 0 ? 0 : lasts[axis];
    }
    if (place[0] % sizeof(T) != 0)
        __builtin_trap();
    return reinterpret_cast<T *>(texel_address(image, place[0], place[1], place[2]));
}

} // namespace ww

#define WW_LIST(...) __VA_ARGS__
#define WW_TEXTURE_CALL(name, parameters, ...)                                                     \
    template <class T> static inline void name(T *value, cudaTextureObject_t handle, WW_LIST parameters) \
    {                                                                                              \
        ww::texture_view image = ww::texture_of(handle);                                           \
        *value = ww::texel_as<T>(__VA_ARGS__);                                                     \
    }                                                                                              \
    template <class T> static inline T name(cudaTextureObject_t handle, WW_LIST parameters)        \
    {                                                                                              \
        ww::texture_view image = ww::texture_of(handle);                                           \
        return ww::texel_as<T>(__VA_ARGS__);                                                       \
    }
WW_TEXTURE_CALL(tex1Dfetch, (int x),
                unsigned(x) < image.sides[0] ? ww::load_texel(image, x, 0, 0) : ww::texel{})
WW_TEXTURE_CALL(tex1D, (float x), ww::sample(image, 1, x, 0, 0, 0))
WW_TEXTURE_CALL(tex2D, (float x, float y), ww::sample(image, 2, x, y, 0, 0))
WW_TEXTURE_CALL(tex3D, (float x, float y, float z), ww::sample(image, 3, x, y, z, 0))
WW_TEXTURE_CALL(tex1DLayered, (float x, int layer), ww::sample(image, 1, x, 0, 0, layer))
WW_TEXTURE_CALL(tex2DLayered, (float x, float y, int layer), ww::sample(image, 2, x, y, 0, layer))
WW_TEXTURE_CALL(texCubemap, (float x, float y, float z), ww::sample_cube(image, x, y, z, 0))
WW_TEXTURE_CALL(texCubemapLayered, (float x, float y, float z, int layer),
                ww::sample_cube(image, x, y, z, layer))

#define WW_SURFACE_CALLS(name, parameters, ...)                                                    \
    template <class T>                                                                             \
    static inline T name##read(cudaSurfaceObject_t handle, WW_LIST parameters,                     \
                               cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap)                \
    {                                                                                              \
        T *place = ww::surface_place<T>(handle, __VA_ARGS__, mode);                                \
        return place ? *place : T();                                                               \
    }                                                                                              \
    template <class T>                                                                             \
    static inline void name##read(T *value, cudaSurfaceObject_t handle, WW_LIST parameters,        \
                                  cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap)             \
    {                                                                                              \
        T *place = ww::surface_place<T>(handle, __VA_ARGS__, mode);                                \
        *value = place ? *place : T();                                                             \
    }                                                                                              \
    template <class T>                                                                             \
    static inline void name##write(T value, cudaSurfaceObject_t handle, WW_LIST parameters,        \
                                   cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap)            \
    {                                                                                              \
        if (T *place = ww::surface_place<T>(handle, __VA_ARGS__, mode))                            \
            *place = value;                                                                        \
    }
WW_SURFACE_CALLS(surf1D, (int x), x, 0, 0)
WW_SURFACE_CALLS(surf2D, (int x, int y), x, y, 0)
WW_SURFACE_CALLS(surf3D, (int x, int y, int z), x, y, z)
WW_SURFACE_CALLS(surf1DLayered, (int x, int layer), x, 0, layer)
WW_SURFACE_CALLS(surf2DLayered, (int x, int y, int layer), x, y, layer)
