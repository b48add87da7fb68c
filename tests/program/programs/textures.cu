// Fetches from each kind of texture. It prints what they give.
#include <cstdio>

struct points {
    int count;
    float at[8][3];
};

__global__ void fetch(cudaTextureObject_t texture, int axes, points asked, float *out)
{
    const float *at = asked.at[threadIdx.x];
    out[threadIdx.x] = axes == 0   ? tex1Dfetch<float>(texture, int(at[0]))
                       : axes == 1 ? tex1D<float>(texture, at[0])
                       : axes == 2 ? tex2D<float>(texture, at[0], at[1])
                       : axes == 3 ? tex3D<float>(texture, at[0], at[1], at[2])
                                   : tex2DLayered<float>(texture, at[0], at[1], int(at[2]));
}

__global__ void add_one(cudaSurfaceObject_t surface)
{
    float value = surf2Dread<float>(surface, 4 * threadIdx.x, threadIdx.y, cudaBoundaryModeZero);
    surf2Dwrite(value + 1, surface, 4 * threadIdx.x, threadIdx.y, cudaBoundaryModeZero);
}

void show(const char *name, cudaResourceDesc resource, cudaTextureDesc reading, int axes, points asked)
{
    printf("%s:", name);
    cudaTextureObject_t texture;
    if (cudaError_t error = cudaCreateTextureObject(&texture, &resource, &reading, nullptr)) {
        printf(" %s\n", cudaGetErrorName(error));
        return;
    }
    float *out;
    cudaMallocHost(&out, asked.count * sizeof(float));
    fetch<<<1, asked.count>>>(texture, axes, asked, out);
    cudaDeviceSynchronize();
    for (int i = 0; i < asked.count; i++)
        printf(" %g", out[i]);
    printf("\n");
    cudaDestroyTextureObject(texture);
    cudaFreeHost(out);
}

cudaTextureDesc reading(cudaTextureAddressMode mode, bool is_normalised, bool is_linear)
{
    cudaTextureDesc made = {};
    made.addressMode[0] = made.addressMode[1] = made.addressMode[2] = mode;
    made.normalizedCoords = is_normalised;
    made.filterMode = is_linear ? cudaFilterModeLinear : cudaFilterModePoint;
    return made;
}

const float values[8] = {0, 256, 512, 768, 1024, 1280, 1536, 1792};
const cudaChannelFormatDesc floats = cudaCreateChannelDesc<float>();

cudaResourceDesc array_of(cudaExtent extent, unsigned flags = 0)
{
    cudaResourceDesc resource = {};
    cudaMalloc3DArray(&resource.res.array.array, &floats, extent, flags);
    cudaMemcpy3DParms copy = {};
    copy.extent = {extent.width, extent.height ? extent.height : 1, extent.depth ? extent.depth : 1};
    copy.srcPtr = make_cudaPitchedPtr((void *)values, 4 * extent.width, extent.width, copy.extent.height);
    copy.dstArray = resource.res.array.array;
    copy.kind = cudaMemcpyHostToDevice;
    cudaMemcpy3D(&copy);
    return resource;
}

int main()
{
    cudaTextureDesc plain = reading(cudaAddressModeClamp, false, false);
    cudaTextureDesc blended = reading(cudaAddressModeClamp, false, true);
    cudaResourceDesc line = array_of({4, 0, 0});
    points around = {4, {{-0.375f}, {0.375f}, {1.125f}, {1.875f}}};
    show("wrap", line, reading(cudaAddressModeWrap, true, false), 1, around);
    show("mirror", line, reading(cudaAddressModeMirror, true, false), 1, around);
    show("clamp", line, reading(cudaAddressModeClamp, true, false), 1, around);
    show("border", line, reading(cudaAddressModeBorder, true, false), 1, around);
    show("wrap in texels", line, reading(cudaAddressModeWrap, false, false), 1, {1, {{5}}});
    show("weights", line, blended, 1, {4, {{0.5f}, {0.8f}, {3}, {9}}});
    show("seam", line, reading(cudaAddressModeWrap, true, true), 1, {1, {{0}}});
    show("volume", array_of({2, 2, 2}), blended, 3, {2, {{1, 1, 1}, {1.5f, 0.5f, 1.5f}}});
    show("layers", array_of({2, 2, 2}, cudaArrayLayered), blended, 4, {2, {{1, 1, 0}, {1, 1, 1}}});

    cudaResourceDesc plane = array_of({4, 2, 0}, cudaArraySurfaceLoadStore);
    cudaSurfaceObject_t surface;
    cudaCreateSurfaceObject(&surface, &plane);
    add_one<<<1, dim3(5, 3)>>>(surface);
    float row[2];
    cudaMemcpy2DFromArray(row, 8, plane.res.array.array, 8, 1, 8, 1, cudaMemcpyDeviceToHost);
    printf("surface: %g %g\n", row[0], row[1]);
    printf("overrun: %s\n", cudaGetErrorName(cudaMemcpy2DToArray(plane.res.array.array, 4, 0, values, 16,
                                                                 16, 1, cudaMemcpyHostToDevice)));

    cudaResourceDesc rows = {cudaResourceTypePitch2D};
    auto &pitched = rows.res.pitch2D = {nullptr, floats, 4, 2};
    cudaMallocPitch(&pitched.devPtr, &pitched.pitchInBytes, 16, 2);
    cudaMemcpy2D(pitched.devPtr, pitched.pitchInBytes, values, 16, 16, 2, cudaMemcpyHostToDevice);
    show("pitched", rows, plain, 2, {2, {{1, 1}, {7, -3}}});

    const signed char bytes[4] = {-128, -127, 0, 127};
    cudaResourceDesc flat = {cudaResourceTypeLinear};
    flat.res.linear = {nullptr, cudaCreateChannelDesc<signed char>(), sizeof bytes};
    cudaMalloc(&flat.res.linear.devPtr, sizeof bytes);
    cudaMemcpy(flat.res.linear.devPtr, bytes, sizeof bytes, cudaMemcpyHostToDevice);
    plain.readMode = cudaReadModeNormalizedFloat;
    show("bytes", flat, plain, 0, {5, {{-1}, {0}, {1}, {3}, {4}}});
    pitched.desc = cudaCreateChannelDesc<int>();
    show("blended integers", rows, blended, 2, {1});
}
