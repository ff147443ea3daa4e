// C++: virtual calls and containers are evaluated, and exceptions unwind through specialised frames
// with their destructors.

// RUN: %samexx -f 'shapes::total' --known count=4 | FileCheck %s
// RUN: env FLAGS=-fsanitize=address,undefined %samexx -f checked --known limit=3
// CHECK: removed {{.*}}, {{[1-9][0-9]*}} allocations

#include <cstdio>
#include <memory>
#include <stdexcept>
#include <vector>

namespace shapes
{

struct Shape {
    virtual ~Shape() = default;
    virtual long area(long scale) const = 0;
};

struct Square : Shape {
    long side;

    explicit Square(long length) : side(length)
    {
    }

    long area(long scale) const override
    {
        return side * side * scale;
    }
};

long total(int count, long scale)
{
    std::vector<std::unique_ptr<Shape>> all;
    all.reserve(2);
    for (int i = 0; i < count; i++)
        all.push_back(std::make_unique<Square>(i));
    long sum = 0;
    for (const auto &shape : all)
        sum += shape->area(scale);
    return sum;
}

} // namespace shapes

static int unwound;

struct Witness {
    int weight;

    ~Witness()
    {
        unwound = 10 * unwound + weight;
    }
};

static int within(int value, int limit)
{
    if (value > limit)
        throw std::out_of_range("large");
    if (value < 0)
        throw value;
    return value;
}

static int twice(int value, int limit)
{
    Witness witness{2};
    return within(value, limit) + within(2 * value, limit);
}

int checked(int value, int limit)
{
    Witness witness{1};
    int stage = 0;
    try {
        stage = within(value - 1, limit) + 1;
        stage += twice(value, limit);
    } catch (const std::out_of_range &) {
        stage += 100 * limit;
    }
    return stage;
}

int main()
{
    for (int value = 0; value < 12; value++) {
        unwound = 0;
        try {
            std::printf("%ld %d", shapes::total(value % 6, value),
                        checked(value / 2, 3 + value % 2));
        } catch (int thrown) {
            std::printf("thrown %d", thrown);
        }
        std::printf(" %d\n", unwound);
    }
}
