/* A stand-in for the two functions of the driver that the agent calls, and a user of NVTX. */
#include <nvtx3/nvToolsExt.h>
#include <stdlib.h>

#define MOCK __attribute__((visibility("default")))

MOCK int cuDriverGetVersion(int *version)
{
    const char *chosen = getenv("MOCK_DRIVER_VERSION");
    *version = chosen ? (int)strtol(chosen, NULL, 10) : 13000;
    return 0;
}

/* With several questions, the answers stay 0, as for pageable memory. Capturing asks only for the
 * memory's type. */
MOCK int cuPointerGetAttributes(unsigned count, const int *questions, unsigned **answers)
{
    enum { DEVICE_MEMORY = 2 };
    (void)questions;
    if (count == 1)
        *answers[0] = DEVICE_MEMORY;
    return 0;
}

MOCK int mock_push(const char *name)
{
    return nvtxRangePushA(name);
}

MOCK int mock_pop(void)
{
    return nvtxRangePop();
}

MOCK void mock_other_ranges(void)
{
    nvtxMarkA("moment");
    nvtxRangeId_t wide = nvtxRangeStartW(L"wide");
    nvtxDomainHandle_t domain = nvtxDomainCreateA("solver");
    nvtxEventAttributes_t event = {
        NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE, .messageType = NVTX_MESSAGE_TYPE_REGISTERED,
        .message.registered = nvtxDomainRegisterStringA(domain, "registered")};
    nvtxDomainRangePushEx(domain, &event);
    nvtxRangeEnd(wide);
    nvtxDomainRangePop(domain);
}
