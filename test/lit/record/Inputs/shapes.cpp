// Virtual calls, the library's containers, and exceptions that are caught or that leave.
#include <stdexcept>
#include <unordered_map>
#include <vector>

namespace geometry
{

struct Shape {
    virtual ~Shape() = default;
    virtual int area() const = 0;
};

struct Square : Shape {
    int side = 2;
    int area() const override
    {
        return side * side;
    }
};

struct Broken : Shape {
    int area() const override
    {
        throw std::runtime_error("broken");
    }
};

volatile int finished;

struct Finish {
    ~Finish()
    {
        finished = 1;
    }
};

int measure(const Shape &shape)
{
    Finish finish;
    return shape.area();
}

LINEWISE_ENTRY int total(const std::vector<Shape *> &shapes)
{
    int sum = 0;
    for (const Shape *shape : shapes) {
        try {
            sum += measure(*shape);
        } catch (const std::runtime_error &) {
            sum += 100;
        }
    }
    return sum;
}

template <typename Key> struct Index {
    std::unordered_map<Key, int> places;

    bool has(Key key) const
    {
        return places.count(key);
    }
};

} // namespace geometry

int main()
{
    geometry::Square square;
    geometry::Broken broken;
    geometry::Index<int> index{{{1, 1}}};
    int sum = 0;
    for (int i = 0; i < 30; i++) {
        sum += geometry::total({&square, &broken}) + index.has(i % 2);
        try {
            geometry::measure(broken);
        } catch (const std::exception &) {
            sum++;
        }
    }
    return sum != 30 * 104 + 15 + 30;
}
