// Graphs, captured and built.
CASE(a_capture_follows_events_into_other_streams)
{
    int *x = pinned_zero();
    cudaStream_t origin = new_stream(), other = new_stream();
    cudaEvent_t event = new_event();
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    OK(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
    append<<<1, 1, 0, origin>>>(x, 1);
    OK(cudaEventRecord(event, origin));
    OK(cudaStreamWaitEvent(other, event));
    append<<<1, 1, 0, other>>>(x, 2);
    OK(cudaEventRecord(event, other));
    OK(cudaStreamWaitEvent(origin, event));
    append<<<1, 1, 0, origin>>>(x, 3);
    OK(cudaStreamEndCapture(origin, &graph));
    OK(cudaGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    OK(cudaGraphDestroy(graph));
    OK(cudaDeviceSynchronize());
    EXPECT(*x == 0);
    OK(cudaGraphLaunch(executable, origin));
    OK(cudaGraphLaunch(executable, other));
    OK(cudaStreamSynchronize(other));
    EXPECT(*x == 123123);
}

CASE(a_capture_refuses_waits_and_loose_ends)
{
    int *x = pinned_zero();
    cudaStream_t origin = new_stream(), other = new_stream();
    cudaEvent_t event = new_event();
    cudaGraph_t graph;
    GIVES(cudaErrorStreamCaptureUnsupported, cudaStreamBeginCapture(0, cudaStreamCaptureModeGlobal));
    OK(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
    GIVES(cudaErrorStreamCaptureUnsupported, cudaStreamSynchronize(origin));
    GIVES(cudaErrorStreamCaptureInvalidated, cudaStreamEndCapture(origin, &graph));
    OK(cudaStreamBeginCapture(origin, cudaStreamCaptureModeGlobal));
    OK(cudaEventRecord(event, origin));
    OK(cudaStreamWaitEvent(other, event));
    append<<<1, 1, 0, other>>>(x, 2);
    GIVES(cudaErrorStreamCaptureUnjoined, cudaStreamEndCapture(origin, &graph));
}

CASE(nodes_run_in_the_order_of_their_edges)
{
    int *x = pinned_zero(), digit = 1;
    void *arguments[] = {&x, &digit};
    cudaKernelNodeParams launch = {(void *)append, dim3(1), dim3(1), 0, arguments, nullptr};
    cudaGraph_t graph;
    cudaGraphNode_t one, two;
    cudaGraphExec_t executable;
    OK(cudaGraphCreate(&graph, 0));
    OK(cudaGraphAddKernelNode(&one, graph, nullptr, 0, &launch));
    digit = 2;
    OK(cudaGraphAddKernelNode(&two, graph, nullptr, 0, &launch));
    OK(cudaGraphAddDependencies(graph, &two, &one, 1));
    OK(cudaGraphInstantiate(&executable, graph));
    OK(cudaGraphLaunch(executable, 0));
    digit = 5;
    OK(cudaGraphExecKernelNodeSetParams(executable, one, &launch));
    OK(cudaGraphLaunch(executable, 0));
    OK(cudaDeviceSynchronize());
    EXPECT(*x == 2125);
    OK(cudaGraphAddDependencies(graph, &one, &two, 1));
    GIVES(cudaErrorInvalidValue, cudaGraphInstantiate(&executable, graph));
}
