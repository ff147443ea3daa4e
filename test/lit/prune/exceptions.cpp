// Virtual functions, handlers of exceptions and the library's own calls back all stay.

// RUN: env FLAGS=-O1 %S/../specialize/Inputs/same %linewise %clangxx %t %s -f main --prune

#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace
{
struct Shape {
    virtual ~Shape() = default;
    virtual int sides() const = 0;
};

struct Square : Shape {
    int sides() const override
    {
        return 4;
    }
};

struct Circle : Shape {
    int sides() const override
    {
        throw std::range_error(std::string("round ") + std::to_string(7));
    }
};
} // namespace

int main()
{
    std::vector<std::unique_ptr<Shape>> shapes;
    shapes.push_back(std::make_unique<Square>());
    shapes.push_back(std::make_unique<Circle>());
    try {
        for (const auto &shape : shapes)
            std::printf("%d\n", shape->sides());
    } catch (const std::exception &problem) {
        std::puts(problem.what());
    }
    return 0;
}
