/* The system calls that a sandboxed program makes unwatched. Every other stops for its tracer. */
#include "program/run/call_filter.h"

#include "base/status.h"

#include <errno.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#if defined(__x86_64__)
#define OWN_ARCHITECTURE AUDIT_ARCH_X86_64
#elif defined(__aarch64__)
#define OWN_ARCHITECTURE AUDIT_ARCH_AARCH64
#endif

/* Older headers lack these, which have one number on every architecture. */
enum { CALL_PIDFD_OPEN = 434, CALL_CLONE3 = 435, CALL_CLOSE_RANGE = 436 };

/* None takes a path. Those that write need a descriptor that was opened for writing. */
/* clang-format off */
static const unsigned free_calls[] = {
    SYS_write, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev, SYS_preadv2,
    SYS_pwritev2, SYS_close, SYS_lseek, SYS_fstat, SYS_fstatfs, SYS_getdents64, SYS_dup, SYS_dup3,
    SYS_pipe2, SYS_fcntl, SYS_flock, SYS_fsync, SYS_fdatasync, SYS_sync, SYS_syncfs,
    SYS_sync_file_range, SYS_ftruncate, SYS_fallocate, SYS_fadvise64, SYS_readahead, SYS_sendfile,
    SYS_splice, SYS_tee, SYS_vmsplice, SYS_copy_file_range, SYS_fgetxattr, SYS_flistxattr,
    SYS_umask,

    SYS_munmap, SYS_mremap, SYS_mprotect, SYS_brk, SYS_msync, SYS_mincore, SYS_madvise, SYS_mlock,
    SYS_mlock2, SYS_munlock, SYS_mlockall, SYS_munlockall, SYS_mbind, SYS_get_mempolicy,
    SYS_set_mempolicy, SYS_membarrier, SYS_memfd_create, SYS_pkey_alloc, SYS_pkey_free,
    SYS_pkey_mprotect, SYS_shmget, SYS_shmat, SYS_shmdt, SYS_shmctl,

    SYS_clone, SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid, SYS_futex, SYS_set_tid_address,
    SYS_set_robust_list, SYS_get_robust_list, SYS_rseq, SYS_prctl, SYS_personality, SYS_setsid,
    SYS_getsid, SYS_setpgid, SYS_getpgid, SYS_getpid, SYS_getppid, SYS_gettid, SYS_getuid,
    SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getresuid, SYS_getresgid, SYS_getgroups, SYS_capget,
    SYS_restart_syscall,

    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigpending, SYS_rt_sigsuspend,
    SYS_rt_sigtimedwait, SYS_sigaltstack, SYS_signalfd4,

    SYS_sched_yield, SYS_sched_getaffinity, SYS_sched_setaffinity, SYS_sched_getparam,
    SYS_sched_setparam, SYS_sched_getscheduler, SYS_sched_setscheduler, SYS_sched_get_priority_max,
    SYS_sched_get_priority_min, SYS_getpriority, SYS_setpriority, SYS_getcpu,

    SYS_nanosleep, SYS_clock_nanosleep, SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday,
    SYS_times, SYS_getitimer, SYS_setitimer, SYS_timer_create, SYS_timer_settime, SYS_timer_gettime,
    SYS_timer_getoverrun, SYS_timer_delete, SYS_timerfd_create, SYS_timerfd_settime,
    SYS_timerfd_gettime,

    SYS_ppoll, SYS_pselect6, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_eventfd2,
    SYS_socketpair, SYS_sendto, SYS_recvfrom, SYS_sendmsg, SYS_recvmsg, SYS_shutdown,
    SYS_getsockopt, SYS_setsockopt, SYS_getsockname, SYS_getpeername,

    SYS_uname, SYS_sysinfo, SYS_getrusage, SYS_getrlimit, SYS_setrlimit, SYS_prlimit64,
    SYS_getrandom, SYS_fchdir,
    CALL_PIDFD_OPEN, CALL_CLONE3, CALL_CLOSE_RANGE,
#if defined(__x86_64__)
    SYS_fork, SYS_vfork, SYS_arch_prctl, SYS_pipe, SYS_dup2, SYS_poll, SYS_select, SYS_epoll_create,
    SYS_epoll_wait, SYS_eventfd, SYS_signalfd, SYS_getdents, SYS_alarm, SYS_pause, SYS_time,
    SYS_getpgrp,
#endif
};
/* clang-format on */

#define LOAD(offset) ((struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset))
#define SKIP(value, if_equal, if_not)                                                              \
    ((struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, if_equal, if_not))
#define RETURN(action) ((struct sock_filter)BPF_STMT(BPF_RET | BPF_K, action))

enum {
    NUMBER = offsetof(struct seccomp_data, nr),
    ARCHITECTURE = offsetof(struct seccomp_data, arch),
    DESCRIPTOR = offsetof(struct seccomp_data, args[0]),
    UPPER_HALF_OF_LENGTH = offsetof(struct seccomp_data, args[1]) + 4,
};

bool call_filter_install(void)
{
    /* Reads stop only for standard input, and mappings only from 4 GiB on. */
    const struct sock_filter start[] = {
        LOAD(ARCHITECTURE),
        SKIP(OWN_ARCHITECTURE, 1, 0),
        RETURN(SECCOMP_RET_ERRNO | ENOSYS),
        LOAD(NUMBER),
        SKIP(SYS_read, 1, 0),
        SKIP(SYS_readv, 0, 4),
        LOAD(DESCRIPTOR),
        SKIP(0, 0, 1),
        RETURN(SECCOMP_RET_TRACE),
        RETURN(SECCOMP_RET_ALLOW),
        SKIP(SYS_mmap, 0, 4),
        LOAD(UPPER_HALF_OF_LENGTH),
        SKIP(0, 1, 0),
        RETURN(SECCOMP_RET_TRACE),
        RETURN(SECCOMP_RET_ALLOW),
    };
    struct sock_filter steps[COUNT_OF(start) + 2 * COUNT_OF(free_calls) + 1];
    memcpy(steps, start, sizeof start);
    unsigned short count = COUNT_OF(start);
    for (size_t i = 0; i < COUNT_OF(free_calls); i++) {
        steps[count++] = SKIP(free_calls[i], 0, 1);
        steps[count++] = RETURN(SECCOMP_RET_ALLOW);
    }
    steps[count++] = RETURN(SECCOMP_RET_TRACE);
    struct sock_fprog filter = {count, steps};
    return prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
           prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &filter) == 0;
}
