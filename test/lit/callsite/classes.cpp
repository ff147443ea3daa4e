// C++: scopes, templates, constant evaluation and objects.
// RUN: %{cxx} -Werror -std=c++17 -g %s -o %t && %{check}
// RUN: %{cxx} -Werror -std=c++20 -O2 %s -o %t && %{check}
#include "trace.h"

#include <functional>
#include <memory>
#include <vector>

namespace library {
namespace detail {
static int offset() { return 100; }

// Names are looked up where the wrapper is defined, and templates that it uses are instantiated.
__callsite_wrapper static inline __callsite_ReturnT shifted(__callsite_Args... args)
{
    static std::vector<int> seen;
    std::function<int(int)> add = [&](int x) { return x + offset() + __callsite_Arg(0); };
    seen.push_back(__callsite_Callee(args...));
    return add(seen.size());
}
}
__attribute__((callsite_wrapped_by(detail::shifted))) int count(int x) { return x; }
}

TRACED static int one() { return 1; }
TRACED int overloaded(int) { return 1; }
int overloaded(double) { return 1; }
template <typename T> TRACED T same(T x) { return x; }
TRACED constexpr int square(int x) { return x * x; }
TRACED std::unique_ptr<int> pass(std::unique_ptr<int> p, int &out, int &&in) { out = in; return p; }

struct Box {
    int first = one();
    TRACED static int make() { return 1; }
    int get() const { return one(); }
    friend TRACED int operator+(Box, Box) { return 2; }
};
template <typename T> struct Holder { int held = one(); static inline int shared = one(); };
template <typename T> int generic() { return one(); }
template <int (*function)()> int through() { return function(); }
int defaulted(int x = one()) { return x; }
constexpr int fourth(int x) { return square(x) * x * x; }
static_assert(square(3) == 9 && fourth(2) == 16 && sizeof(one()) && !noexcept(one()));
namespace cached { constexpr auto pointer = &one; int (*copy)() = pointer; }

__callsite_wrapper static __callsite_ReturnT held(__callsite_Args args)
{
    __callsite_ReturnT result = __callsite_Callee(args...);
    return result;
}
__attribute__((callsite_wrapped_by(held))) int &&forwarded(int &x) { return std::move(x); }

// CHECK: one from '' line 39 #1
int main()
{
    int sum = Holder<int>::shared;
    // CHECK: one from '' line 34 #1
    Box box;
    // CHECK: one from '' line 39 #1
    Holder<char> holder;
    // CHECK: one from 'Box::get' line 36 #1
    // CHECK-COUNT-2: Box::make from 'main' line [[@LINE+1]] #1
    sum += box.get() + Box::make() + box.make() + holder.held;
    // CHECK: operator+ from 'main' line [[@LINE+1]] #1
    sum += box + box;
    // CHECK: overloaded from 'main' line [[@LINE+2]] #1
    // CHECK: same from 'main' line [[@LINE+1]] #1
    sum += overloaded(1) + overloaded(1.0) + same(1);
    // CHECK-COUNT-2: one from 'generic' line 40 #1
    // CHECK: one from 'through' line 41 #1
    sum += generic<int>() + generic<char>() + through<one>();
    // CHECK: one from 'defaulted' line 42 #1
    // CHECK: one from 'defaulted' line 42 #2
    sum += defaulted() + defaulted();
    // CHECK: one from '' line 45 #1
    // CHECK: one from '' line 45 #2
    sum += cached::pointer() + cached::copy();
    // CHECK-COUNT-2: one from 'main' line [[@LINE+1]] #1
    sum += [x = one()] { return x + one(); }();
    // CHECK: one from 'main' line [[@LINE+1]] #1
    sum += [](auto) { return one(); }(0);

    constexpr int constant = square(2);
    int array[fourth(1)] = {constant};
    switch (sum) { case square(1): return 1; }
    // CHECK: square from 'main' line [[@LINE+2]] #1
    // CHECK: square from 'fourth' line 43 #1
    sum += square(2) + fourth(1) + array[0];

    int out = 0;
    // CHECK: pass from 'main' line [[@LINE+1]] #1
    sum += *pass(std::make_unique<int>(1), out, 5);
    int &&moved = forwarded(out);
    return &moved != &out || sum != 30 || out != 5 || library::count(2) + library::count(0) != 204;
}
