/* A stand-in for NVRTC MAJOR.MINOR, which knows one ARCHITECTURE and fails by naming itself. */
#define SPELL(number) #number
#define VERSION_TEXT(major, minor) SPELL(major) "." SPELL(minor)

int nvrtcVersion(int *major, int *minor)
{
    *major = MAJOR;
    *minor = MINOR;
    return 0;
}

int nvrtcGetNumSupportedArchs(int *count)
{
    *count = 1;
    return 0;
}

int nvrtcGetSupportedArchs(int *architectures)
{
    architectures[0] = ARCHITECTURE;
    return 0;
}

const char *nvrtcGetErrorString(void)
{
    return "mock " VERSION_TEXT(MAJOR, MINOR);
}
