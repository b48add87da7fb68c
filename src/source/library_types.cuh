// The plain types of the driver's and cuFFT's headers, which are written for host code.
typedef unsigned long long CUdeviceptr, CUtexObject, CUsurfObject;
typedef float cufftReal;
typedef double cufftDoubleReal;
typedef float2 cufftComplex;
typedef double2 cufftDoubleComplex;
