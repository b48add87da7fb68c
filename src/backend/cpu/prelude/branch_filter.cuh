// Before version 12, g++ calls the hook for branches from every function, even from the hook itself.
// So the functions that are to be unseen lie in a section of their own, and the hook is a few
// instructions that pass on only the calls from elsewhere.
#ifdef WW_FILTERS_BRANCHES
#if defined(__x86_64__)
asm(R"(
    .pushsection .text
    .hidden __start_ww_unseen, __stop_ww_unseen
__sanitizer_cov_trace_pc:
    lea __start_ww_unseen(%rip), %rax
    cmp %rax, (%rsp)
    jb ww_trace_branch
    lea __stop_ww_unseen(%rip), %rax
    cmp %rax, (%rsp)
    ja ww_trace_branch
    ret
    .popsection)");
#elif defined(__aarch64__)
asm(R"(
    .pushsection .text
    .hidden __start_ww_unseen, __stop_ww_unseen
    .balign 4
__sanitizer_cov_trace_pc:
    adrp x0, __start_ww_unseen
    add x0, x0, :lo12:__start_ww_unseen
    adrp x1, __stop_ww_unseen
    add x1, x1, :lo12:__stop_ww_unseen
    cmp x30, x0
    b.lo 1f
    cmp x30, x1
    b.hi 1f
    ret
1:  b ww_trace_branch
    .popsection)");
#else
#error on this processor, the checker and warp code that relies on `volatile` need g++ 12 or later, or clang++
#endif
#define WW_BRANCH_HOOK "ww_trace_branch"
#else
#define WW_BRANCH_HOOK "__sanitizer_cov_trace_pc"
#endif
