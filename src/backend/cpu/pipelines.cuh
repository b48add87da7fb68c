// libcu++'s asynchronous copies, with the pipelines and barriers that wait for them. A copy is done
// at once. A barrier or a shared pipeline must be for the whole block, and is then its barrier.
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

template <thread_scope Scope, unsigned char Stages> struct pipeline_shared_state {};

template <thread_scope Scope> struct pipeline {
    void producer_acquire() { meet(); }
    void producer_commit() {}
    void consumer_wait() { meet(); }
    void consumer_release() {}
    bool quit() { return true; }

private:
    static void meet()
    {
        if (Scope != thread_scope_thread)
            ww_meet_block();
    }
};

static inline pipeline<thread_scope_thread> make_pipeline() { return {}; }

template <class Group, thread_scope Scope, unsigned char Stages, class... Role>
static inline pipeline<Scope> make_pipeline(const Group &group, pipeline_shared_state<Scope, Stages> *,
                                            Role...)
{
    static_assert(Scope == thread_scope_block && sizeof...(Role) == 0, "ww_partial_barrier");
    assert(is_whole_block(group.size()) && "the CPU cannot run a cuda::pipeline for part of a block");
    ww_meet_block();
    return {};
}

template <unsigned char Prior>
static inline void pipeline_consumer_wait_prior(pipeline<thread_scope_thread> &)
{
}

template <class Waiter>
static inline void memcpy_async(void *target, const void *source, size_t size_bytes, Waiter &)
{
    ww::copy_bytes(target, source, 0, size_bytes);
}

template <class Group, class Waiter>
static inline void memcpy_async(const Group &group, void *target, const void *source,
                                size_t size_bytes, Waiter &)
{
    ww::copy_share(group, target, source, size_bytes);
}

} // namespace cuda
