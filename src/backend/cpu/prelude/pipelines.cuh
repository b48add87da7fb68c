// libcu++'s asynchronous copies, with the pipelines and barriers that wait for them. A copy is done
// at once. A barrier or a shared pipeline must be for the whole block.
namespace cuda {

enum thread_scope { thread_scope_system, thread_scope_device, thread_scope_block, thread_scope_thread };
enum class pipeline_role { producer, consumer };

template <size_t Alignment> struct aligned_size_t {
    size_t value;
    explicit constexpr aligned_size_t(size_t value) : value(value) {}
    constexpr operator size_t() const { return value; }
};

// Threads may arrive from different lines, so all of these count as one place.
static inline void ww_meet_block() { ww::barrier(0, 0); }

static inline bool is_whole_block(size_t count)
{
    return count == blockDim.x * blockDim.y * blockDim.z;
}

template <thread_scope Scope> struct barrier {
    static_assert(Scope == thread_scope_block, "ww_partial_barrier");
    struct arrival_token {};

    friend void init(barrier *, ptrdiff_t count)
    {
        assert(is_whole_block(count) && "the CPU cannot run a cuda::barrier for part of a block");
    }
    void arrive_and_wait() { ww_meet_block(); }
    template <bool CanRun = false> arrival_token arrive(ptrdiff_t = 1)
    {
        static_assert(CanRun, "ww_partial_barrier");
        return {};
    }
};

struct ww_stage {
    unsigned commits, releases;
};

template <thread_scope Scope, unsigned char Stages> struct pipeline_shared_state {
    static_assert(Scope == thread_scope_block, "ww_partial_barrier");
    ww_stage stages[Stages];
};

// Only a pipeline whose threads have roles has stages.
template <thread_scope Scope> struct pipeline {
    ww_stage *stages;
    unsigned stage_count, producers, consumers, head, tail;

    void producer_acquire()
    {
        if (stages)
            ww::wait_for(&stages[head % stage_count].releases, head / stage_count * consumers);
        else if (Scope != thread_scope_thread)
            ww_meet_block();
    }
    void producer_commit()
    {
        if (stages)
            ww::count_up(&stages[head++ % stage_count].commits);
    }
    void consumer_wait()
    {
        if (stages)
            ww::wait_for(&stages[tail % stage_count].commits, (tail / stage_count + 1) * producers);
        else if (Scope != thread_scope_thread)
            ww_meet_block();
    }
    void consumer_release()
    {
        if (stages)
            ww::count_up(&stages[tail++ % stage_count].releases);
    }
};

static inline pipeline<thread_scope_thread> make_pipeline() { return {}; }

template <class Group, thread_scope Scope, unsigned char Stages>
static inline pipeline<Scope> make_pipeline(const Group &group, pipeline_shared_state<Scope, Stages> *)
{
    assert(is_whole_block(group.size()) && "the CPU cannot run a cuda::pipeline for part of a block");
    ww_meet_block();
    return {};
}

template <class Group, thread_scope Scope, unsigned char Stages>
static inline pipeline<Scope>
make_pipeline(const Group &group, pipeline_shared_state<Scope, Stages> *state, pipeline_role role)
{
    static_assert(ww::can_order_by_counters<Group>, "ww_unchecked_waiting");
    make_pipeline(group, state);
    if (group.thread_rank() == 0)
        *state = {};
    unsigned producers = ww::barrier(role == pipeline_role::producer, 0);
    return {state->stages, Stages, producers, unsigned(group.size()) - producers};
}

template <class Group, thread_scope Scope, unsigned char Stages>
static inline pipeline<Scope>
make_pipeline(const Group &group, pipeline_shared_state<Scope, Stages> *state, size_t producers)
{
    bool produces = group.thread_rank() < producers;
    return make_pipeline(group, state, produces ? pipeline_role::producer : pipeline_role::consumer);
}

template <unsigned char Prior>
static inline void pipeline_consumer_wait_prior(pipeline<thread_scope_thread> &)
{
}

template <class Waiter>
static inline void memcpy_async(void *target, const void *source, size_t size_bytes, Waiter &)
{
    ww::copy_bytes(target, source, size_bytes);
}

template <class Group, class Waiter>
static inline void memcpy_async(const Group &group, void *target, const void *source,
                                size_t size_bytes, Waiter &)
{
    ww::copy_share(group, target, source, size_bytes);
}

} // namespace cuda
