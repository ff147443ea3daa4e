// Virtual calls and the unwinder go where they do in the process.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clangxx -O2 -g %s -o program
// RUN: %linewise distill --function measure --snapshot -- ./program
// RUN: %linewise verify measure.distillate
// RUN: %linewise show measure.distillate | FileCheck %s
// CHECK: == Square::area
// CHECK: path 1: return

// The first exception sets the unwinder up.
// RUN: %linewise distill --function attempt --snapshot --call 2 --loops unroll -- ./program
// RUN: %exits 3 %linewise distill --function refuse --snapshot --call 2 --loops unroll \
// RUN:   -- ./program | FileCheck %s --check-prefix=THROWN
// THROWN: an exception leaves the function
struct Shape {
    virtual long area() const = 0;
    virtual ~Shape() = default;
};

struct Square : Shape {
    long side = 3;
    long area() const override
    {
        return side * side;
    }
};

__attribute__((noinline)) long measure(const Shape &shape)
{
    return shape.area() + 1;
}

__attribute__((noinline)) void refuse(int reason)
{
    if (reason)
        throw reason;
}

__attribute__((noinline)) int attempt(int reason)
{
    try {
        refuse(reason);
    } catch (int caught) {
        return caught;
    }
    return 0;
}

int main(int count, char **)
{
    return measure(Square()) + attempt(count) + attempt(count + 1) != 13;
}
