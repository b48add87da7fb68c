// The order of work in streams, events, host functions, threads, and the program's end.
__global__ void greet(int number) { printf("kernel %d\n", number); }

__global__ void spin(volatile int *flag)
{
    *flag = 1;
    while (*flag) {}
}

static void append_seven(void *x) { *(int *)x = *(int *)x * 10 + 7; }

CASE(work_runs_only_as_far_as_a_wait_needs)
{
    int *x = pinned_zero();
    cudaStream_t first = new_stream(), second = new_stream();
    cudaEvent_t event = new_event();
    append<<<1, 1, 0, first>>>(x, 1);
    OK(cudaEventRecord(event, first));
    append<<<1, 1, 0, first>>>(x, 3);
    OK(cudaStreamWaitEvent(second, event));
    append<<<1, 1, 0, second>>>(x, 2);
    OK(cudaLaunchHostFunc(second, append_seven, x));
    OK(cudaStreamSynchronize(second));
    EXPECT(*x == 127);
    OK(cudaStreamDestroy(first));
    OK(cudaDeviceSynchronize());
    EXPECT(*x == 1273);
    GIVES(cudaErrorInvalidResourceHandle, cudaStreamSynchronize(first));
}

CASE(the_legacy_stream_orders_blocking_streams_only)
{
    int *x = pinned_zero();
    cudaStream_t first = new_stream(), second = new_stream();
    append<<<1, 1, 0, new_stream(cudaStreamNonBlocking)>>>(x, 9);
    append<<<1, 1, 0, first>>>(x, 1);
    append<<<1, 1>>>(x, 2);
    append<<<1, 1, 0, second>>>(x, 3);
    OK(cudaStreamSynchronize(second));
    EXPECT(*x == 123);
    append<<<1, 1, 0, cudaStreamPerThread>>>(x, 4);
    OK(cudaStreamSynchronize(0));
    EXPECT(*x == 1234);
}

CASE(polling_ends)
{
    int *x = pinned_zero();
    cudaEvent_t event = new_event();
    append<<<1, 1>>>(x, 1);
    OK(cudaEventRecord(event));
    EXPECT(cudaEventQuery(event) == cudaErrorNotReady && cudaGetLastError() == cudaSuccess);
    while (cudaEventQuery(event) == cudaErrorNotReady) {}
    EXPECT(*x == 1);
    append<<<1, 1>>>(x, 2);
    while (cudaStreamQuery(0) == cudaErrorNotReady) {}
    EXPECT(*x == 12);
    OK(cudaLaunchHostFunc(0, append_seven, x));
    while (*(volatile int *)x != 127) usleep(1000);
}

CASE(events_time_the_hosts_work_between_them_too)
{
    cudaEvent_t start = new_event(), stop = new_event();
    float milliseconds = 0;
    GIVES(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&milliseconds, start, stop));
    OK(cudaEventRecord(start));
    usleep(20000);
    OK(cudaLaunchHostFunc(0, [](void *) { usleep(30000); }, nullptr));
    OK(cudaEventRecord(stop));
    OK(cudaEventSynchronize(stop));
    OK(cudaEventElapsedTime(&milliseconds, start, stop));
    EXPECT(milliseconds >= 50 && milliseconds < 20000);
}

CASE(a_queue_that_nobody_waits_for_stays_short)
{
    int *x = pinned_zero();
    for (int i = 0; i < 3000; i++) OK(cudaLaunchHostFunc(0, [](void *count) { ++*(int *)count; }, x));
    EXPECT(*x >= 1900);
}

static void *count_in_own_stream(void *)
{
    int *x = pinned_zero();
    for (int turn = 0; turn < 50; turn++) {
        *x = 0;
        append<<<1, 1, 0, cudaStreamPerThread>>>(x, 1);
        OK(cudaLaunchHostFunc(cudaStreamPerThread, append_seven, x));
        append<<<1, 1, 0, cudaStreamPerThread>>>(x, 2);
        OK(turn % 2 ? cudaStreamSynchronize(cudaStreamPerThread) : cudaDeviceSynchronize());
        EXPECT(*x == 172);
    }
    return nullptr;
}

CASE(threads_share_the_runtime)
{
    pthread_t threads[4];
    for (pthread_t &each : threads) pthread_create(&each, nullptr, count_in_own_stream, nullptr);
    for (pthread_t each : threads) pthread_join(each, nullptr);
}

CASE(a_forked_child_cannot_use_its_parents_device)
{
    int *x = pinned_zero(), ending;
    if (fork() == 0) exit(cudaFree(nullptr));
    wait(&ending);
    EXPECT(WEXITSTATUS(ending) == cudaErrorInitializationError);
    append<<<1, 1>>>(x, 1);
    OK(cudaDeviceSynchronize());
    EXPECT(*x == 1);
}

CASE(prints_at_waits)
{
    greet<<<1, 1>>>(1);
    printf("host\n");
    OK(cudaDeviceSynchronize());
    printf("waited\n");
    greet<<<1, 1>>>(2);
}

CASE(leaves_a_kernel_running)
{
    volatile int *flag = pinned_zero();
    spin<<<1, 1>>>(flag);
    while (!*flag) usleep(1000);
}
