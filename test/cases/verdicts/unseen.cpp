// Programs that the tree is not trained on. `unseen` lists each with its class; `unseen NAME
// THREADS` runs one. They are written as applications are, with no volatile to pin a class: where
// false sharing is meant, aliasing or a call keeps the optimiser from removing it.
#include <algorithm>
#include <atomic>
#include <cmath>
#include <condition_variable>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <numeric>
#include <random>
#include <string>
#include <thread>
#include <vector>

static size_t threads;
static double result;

static void together(const std::function<void(size_t)> &work)
{
    std::vector<std::thread> crew;
    for (size_t id = 0; id < threads; id++)
        crew.emplace_back(work, id);
    for (std::thread &member : crew)
        member.join();
}

static std::vector<double> numbers(size_t count)
{
    std::vector<double> made(count);
    for (double &number : made)
        number = rand() % 100;
    return made;
}

// Dot products.

enum {
    LENGTH = 600000
};

template <typename Index> static void dot(Index index)
{
    std::vector<double> a = numbers(LENGTH), b = numbers(LENGTH), sums(threads);
    together([&](size_t id) {
        double sum = 0;
        for (size_t i = LENGTH * id / threads; i < LENGTH * (id + 1) / threads; i++)
            sum += a[index(i)] * b[index(i)];
        sums[id] = sum;
    });
    result = std::accumulate(sums.begin(), sums.end(), 0.0);
}

static void dot_shuffled()
{
    std::vector<unsigned> order(LENGTH);
    for (unsigned i = 0; i < LENGTH; i++) {
        order[i] = i;
        std::swap(order[i], order[rand() % (i + 1)]);
    }
    dot([&](size_t i) { return order[i]; });
}

static void dot_in_place()
{
    std::vector<double> a = numbers(LENGTH), b = numbers(LENGTH);
    std::vector<double> room(32);
    double *sums = room.data() + (0 - (uintptr_t)room.data()) % 64 / sizeof(double);
    together([&](size_t id) {
        for (size_t i = LENGTH * id / threads; i < LENGTH * (id + 1) / threads; i++)
            sums[id] += a[i] * b[i];
    });
    result = sums[0];
}

// Each thread has a generator, and all are in one array.

template <size_t ALIGNMENT> struct alignas(ALIGNMENT) Generator {
    unsigned long state = 88172645463325252;

    __attribute__((noinline)) double next()
    {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        return (double)(state >> 11) * 0x1p-53;
    }
};

template <size_t ALIGNMENT> static void monte_carlo()
{
    alignas(128) static Generator<ALIGNMENT> generators[16];
    std::atomic<long> inside{0};
    together([&](size_t id) {
        long count = 0;
        for (size_t i = 0; i < 400000 / threads; i++)
            count += std::hypot(generators[id].next(), generators[id].next()) < 1;
        inside += count;
    });
    result = (double)inside;
}

// The vectors' elements are apart, but their ends, which push_back() moves, may not be.

template <size_t ALIGNMENT> static void filter()
{
    struct alignas(ALIGNMENT) Part {
        std::vector<char> kept;
    };
    alignas(128) static Part parts[16];
    together([&](size_t id) {
        for (size_t i = 0; i < 1000000 / threads; i++)
            if (i % 3)
                parts[id].kept.push_back((char)i);
    });
}

// True sharing, and hand-over.

static void work_queue()
{
    std::mutex mutex;
    std::condition_variable filled;
    std::deque<std::vector<int>> queue;
    together([&](size_t id) {
        for (size_t i = 0; i < (id ? 600 : 600 * (threads - 1)); i++) {
            std::vector<int> block(id ? 0 : 256, (int)i);
            std::unique_lock<std::mutex> held(mutex);
            if (id == 0) {
                queue.push_back(std::move(block));
                filled.notify_one();
                continue;
            }
            filled.wait(held, [&] { return !queue.empty(); });
            block = std::move(queue.front());
            queue.pop_front();
            held.unlock();
            long sum = std::accumulate(block.begin(), block.end(), 0L);
            held.lock();
            result += (double)sum;
        }
    });
}

static void reference_counts()
{
    auto common = std::make_shared<int>(1);
    together([&](size_t) {
        for (size_t i = 0; i < 200000 / threads; i++)
            std::shared_ptr<int> copy = common;
    });
}

static void common_histogram()
{
    static std::atomic<int> bins[64];
    together([&](size_t id) {
        std::minstd_rand random(id + 1);
        for (size_t i = 0; i < 400000 / threads; i++)
            bins[random() % 64]++;
    });
}

static void accounts()
{
    std::mutex bank;
    std::vector<long> balances(12);
    together([&](size_t id) {
        std::minstd_rand random(id + 1);
        for (size_t i = 0; i < 100000 / threads; i++) {
            std::lock_guard<std::mutex> held(bank);
            balances[random() % 12]--;
            balances[random() % 12]++;
        }
    });
}

// Orders of access.

static void sort_parts()
{
    std::vector<double> all = numbers(100000);
    together([&](size_t id) {
        std::sort(all.begin() + all.size() * id / threads,
                  all.begin() + all.size() * (id + 1) / threads);
    });
    result = all[0];
}

static void scale_backwards()
{
    std::vector<float> samples(2000000, 1);
    together([&](size_t id) {
        float *first = samples.data() + samples.size() * id / threads;
        for (size_t i = samples.size() / threads; i--;)
            first[i] *= 3;
    });
    result = samples[0];
}

static void transpose()
{
    const size_t side = 960;
    std::vector<double> from(side * side, 1), to(side * side);
    together([&, source = from.data(), target = to.data()](size_t id) {
        for (size_t row = side * id / threads; row < side * (id + 1) / threads; row++)
            for (size_t column = 0; column < side; column++)
                target[row * side + column] = source[column * side + row];
    });
    result = to[1];
}

static void walk_graph()
{
    struct Node {
        Node *edges[2];
        long weight;
    };
    std::vector<Node> graph(200000);
    for (Node &node : graph)
        node = {{&graph[rand() % graph.size()], &graph[rand() % graph.size()]}, 1};
    std::atomic<long> total{0};
    together([&](size_t id) {
        long sum = 0;
        const Node *at = &graph[id];
        for (size_t i = 0; i < 1000000 / threads; i++, at = at->edges[i * 2654435761U >> 20 & 1])
            sum += at->weight;
        total += sum;
    });
    result = (double)total;
}

static const struct {
    const char *name, *label;
    void (*run)();
} programs[] = {
    {"dot", "good", [] { dot([](size_t i) { return i; }); }},
    {"dot-in-place", "bad-fs", dot_in_place},
    {"dot-shuffled", "bad-ma", dot_shuffled},
    {"dot-strided", "bad-ma", [] { dot([](size_t i) { return i * 101 % LENGTH; }); }},
    {"monte-carlo", "good", monte_carlo<128>},
    {"monte-carlo-packed", "bad-fs", monte_carlo<8>},
    {"filter", "good", filter<128>},
    {"filter-packed", "bad-fs", filter<8>},
    {"work-queue", "good", work_queue},
    {"reference-counts", "good", reference_counts},
    {"common-histogram", "good", common_histogram},
    {"accounts", "good", accounts},
    {"sort", "good", sort_parts},
    {"scale-backwards", "good", scale_backwards},
    {"transpose", "bad-ma", transpose},
    {"walk-graph", "bad-ma", walk_graph},
};

int main(int argc, char **argv)
{
    threads = argc == 3 ? std::stoul(argv[2]) : 0;
    for (const auto &program : programs) {
        if (!threads)
            printf("%s %s\n", program.name, program.label);
        else if (std::string(argv[1]) == program.name)
            program.run();
    }
    return result < 0;
}
