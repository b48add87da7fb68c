// Makes the compiler describe the structs among a function's parameters. The tokens only suggest
// names: each struct is asked whether it has a data member of each name, where, and of what type.
// So typedefs, templates, bases and padding are the compiler's business.
namespace ww {

typedef unsigned long cell;

// The first cell is there so that the table is never empty or all zero.
template <cell... Cell> struct cells {
    cell values[1 + sizeof...(Cell)] = {1, Cell...};
};

template <class... Part> struct joined {
    typedef cells<> type;
};
template <cell... Cell> struct joined<cells<Cell...>> {
    typedef cells<Cell...> type;
};
template <cell... First, cell... Second, class... Rest>
struct joined<cells<First...>, cells<Second...>, Rest...> : joined<cells<First..., Second...>, Rest...> {};

// What is left of a type without its pointer, or its extents, and its qualifiers.
template <class T> struct item {
    typedef T type;
};
template <class T> struct item<const T> : item<T> {};
template <class T> struct item<volatile T> : item<T> {};
template <class T> struct item<const volatile T> : item<T> {};
template <class T, cell Count> struct item<T[Count]> : item<T> {};
template <class T, cell Count> struct item<const T[Count]> : item<T> {};
template <class T, cell Count> struct item<volatile T[Count]> : item<T> {};
template <class T, cell Count> struct item<const volatile T[Count]> : item<T> {};

template <class Member, class Owner> __device__ void takes_member(Member Owner::*);

template <cell Name, class T, class = void> struct member {
    enum { is_data = false };
};

// A name that both bases have is ambiguous, even where it is private or a bit-field.
template <cell Name> struct ww_rival {
    enum { ww_may_be_hidden = false };
};
template <cell Name, class T> struct ww_rivals : T, ww_rival<Name> {};
template <cell Name, class T,
          bool IsAsked = ww_rival<Name>::ww_may_be_hidden && !__is_union(T) && !__is_final(T)>
struct hidden {
    enum { is_there = false };
};
template <cell Name, class T> struct hidden<Name, T, true> {
    enum { is_there = !member<Name, ww_rivals<Name, T>>::is_data };
};

#ifdef __CUDACC_RTC__
#define WW_OFFSET(owner, name) __INTADDR__(&((owner *)0)->name)
#else
#pragma GCC diagnostic ignored "-Winvalid-offsetof"
#define WW_OFFSET(owner, name) __builtin_offsetof(owner, name)
#endif

#define WW_MEMBER(index, name)                                                                     \
    template <class ww_owner>                                                                      \
    struct member<index, ww_owner,                                                                 \
                  decltype(takes_member(&ww_owner::name), void(sizeof(ww_owner::name)))> {         \
        typedef decltype(ww_owner::name) type;                                                     \
        enum : cell { is_data = true, offset = WW_OFFSET(ww_owner, name) };                        \
    };
#define WW_HIDDEN_MEMBER(index, name)                                                              \
    WW_MEMBER(index, name)                                                                         \
    template <> struct ww_rival<index> {                                                           \
        enum { ww_may_be_hidden = true };                                                          \
        int name;                                                                                  \
    };

// As in from_image.c.
enum { plain_row, hidden_row, empty_row, deepest_struct = 8 };

template <class T, cell Depth, cell Name, cell Offset, bool FollowsPointers> struct rows_of;

template <class T, cell Depth, cell Name, bool FollowsPointers, bool IsData = member<Name, T>::is_data>
struct rows_of_member : rows_of<typename member<Name, T>::type, Depth, Name, member<Name, T>::offset,
                                FollowsPointers> {};
template <class T, cell Depth, cell Name, bool FollowsPointers>
struct rows_of_member<T, Depth, Name, FollowsPointers, false> {
    template <bool IsHidden, class = void> struct choice : joined<> {};
    template <class Unused>
    struct choice<true, Unused> : joined<cells<0, 1, 0, 0, 0, 0, Depth, Name, 0, 0, 0, hidden_row>> {};
    typedef typename choice<hidden<Name, T>::is_there>::type type;
};

// By halves, since compilers limit the depth of templates.
template <class T, cell Depth, bool FollowsPointers, cell First, cell Count>
struct rows_of_members
    : joined<typename rows_of_members<T, Depth, FollowsPointers, First, Count / 2>::type,
             typename rows_of_members<T, Depth, FollowsPointers, First + Count / 2,
                                      Count - Count / 2>::type> {};
template <class T, cell Depth, bool FollowsPointers, cell First>
struct rows_of_members<T, Depth, FollowsPointers, First, 1> : rows_of_member<T, Depth, First, FollowsPointers> {};
template <class T, cell Depth, bool FollowsPointers, cell First>
struct rows_of_members<T, Depth, FollowsPointers, First, 0> : joined<> {};

template <class T, cell Depth, bool FollowsPointers, bool IsStruct> struct inside : joined<> {
    enum : cell { size = 0, alignment = 0, kind = plain_row };
};
template <class T, cell Depth, bool FollowsPointers>
struct inside<T, Depth, FollowsPointers, true>
    : rows_of_members<T, Depth + 1, FollowsPointers, 0, (Depth < deepest_struct) ? WW_MEMBER_COUNT : 0> {
    enum : cell { size = sizeof(T), alignment = alignof(T), kind = __is_empty(T) ? empty_row : plain_row };
};

// A row for the value, and then those of its struct's members. Only pointers that are passed by
// value are followed, so a struct that points to its own kind ends.
template <class T, cell Depth, cell Name, cell Offset, bool FollowsPointers> struct rows_of {
    typedef value<T> own;
    typedef typename item<typename own::target>::type bare;
    typedef inside<bare, Depth, FollowsPointers && !own::is_pointer,
                   (FollowsPointers || !own::is_pointer) && (__is_class(bare) || __is_union(bare)) &&
                       element<bare>::type == cell(untyped) && (element<bare>::lanes > 0)>
        parts;
    typedef typename joined<cells<sizeof(T), alignof(T), own::is_pointer, own::is_const, own::bare::type,
                                  own::bare::lanes, Depth, Name, Offset, parts::size, parts::alignment,
                                  parts::kind>,
                            typename parts::type>::type type;
};

template <bool FollowsPointers, class... T>
struct rows_of_all : joined<typename rows_of<T, 0, 0, 0, FollowsPointers>::type...> {};

template <class Result, class... T>
__device__ typename rows_of_all<true, T...>::type fields_of(Result (*)(T...));

} // namespace ww
