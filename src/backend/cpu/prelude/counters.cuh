// Counters on which some of a block's threads wait for others. The threads of a block take turns on
// one core, so nothing here is atomic.
namespace ww {

// The checker does not see this waiting, and would take the accesses that it orders for races.
template <class Dependent> constexpr bool can_order_by_counters =
#ifdef WW_CHECKED
    false;
#else
    true;
#endif

WW_UNSEEN static unsigned count_up(unsigned *counter) { return (*counter)++; }

WW_UNSEEN static void wait_for(const volatile unsigned *counter, unsigned target)
{
    WW_NOTE_USE(fibers);
    uint3 own = threadIdx;
    while (int(*counter - target) < 0)
        launch->services.yield(host);
    threadIdx = own;
}

constexpr unsigned most_threads = 1024;

template <unsigned Size> static inline void meet_tile(unsigned rank)
{
    static __thread unsigned arrivals[most_threads / Size];
    unsigned *counter = &arrivals[rank / Size];
    wait_for(counter, (count_up(counter) / Size + 1) * Size);
}

template <unsigned Size, class T>
WW_UNSEEN static void read_thread(T *value, unsigned rank, unsigned source)
{
    static __thread unsigned char values[most_threads][sizeof(T)];
    __builtin_memcpy(values[rank], value, sizeof(T));
    meet_tile<Size>(rank);
    __builtin_memcpy(value, values[rank - rank % Size + source % Size], sizeof(T));
    meet_tile<Size>(rank);
}

} // namespace ww
