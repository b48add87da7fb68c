/* NVTX's marks and ranges, which do nothing in a program that no NVIDIA tool is watching. */
#ifndef NVTX_VERSION
#define NVTX_VERSION 3

#include <stddef.h>
#include <stdint.h>

#define NVTX_NO_PUSH_POP_TRACKING (-2)
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))

typedef uint64_t nvtxRangeId_t;
typedef enum nvtxColorType_t { NVTX_COLOR_UNKNOWN, NVTX_COLOR_ARGB } nvtxColorType_t;
typedef enum nvtxMessageType_t {
    NVTX_MESSAGE_UNKNOWN,
    NVTX_MESSAGE_TYPE_ASCII,
    NVTX_MESSAGE_TYPE_UNICODE
} nvtxMessageType_t;

typedef struct nvtxEventAttributes_v2 {
    uint16_t version, size;
    uint32_t category;
    int32_t colorType;
    uint32_t color;
    int32_t payloadType, reserved0;
    union {
        uint64_t ullValue;
        int64_t llValue;
        double dValue;
        uint32_t uiValue;
        int32_t iValue;
        float fValue;
    } payload;
    int32_t messageType;
    union {
        const char *ascii;
        const wchar_t *unicode;
    } message;
} nvtxEventAttributes_t;

/* clang-format off */
#define WW_UNWATCHED(type, name, parameter, result) \
    static __inline__ type name(parameter unused) { (void)unused; return result; }
#define WW_UNWATCHED_FORMS(type, name, result) \
    WW_UNWATCHED(type, name##A, const char *, result) \
    WW_UNWATCHED(type, name##W, const wchar_t *, result) \
    WW_UNWATCHED(type, name##Ex, const nvtxEventAttributes_t *, result)

WW_UNWATCHED_FORMS(void, nvtxMark, )
WW_UNWATCHED_FORMS(int, nvtxRangePush, NVTX_NO_PUSH_POP_TRACKING)
WW_UNWATCHED_FORMS(nvtxRangeId_t, nvtxRangeStart, 0)
WW_UNWATCHED(void, nvtxRangeEnd, nvtxRangeId_t, )
static __inline__ int nvtxRangePop(void) { return NVTX_NO_PUSH_POP_TRACKING; }
static __inline__ void nvtxNameOsThreadA(uint32_t thread, const char *name) { (void)thread, (void)name; }
/* clang-format on */

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxNameOsThread nvtxNameOsThreadA

#endif
