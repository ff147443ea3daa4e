// std::barrier is made of atomics alone, and parts threads that take turns all the same.
//
// RUN: %linewise c++ --mode=sharing -std=c++20 -O2 -g %s -o %t
// RUN: %linewise run -o %t.log -- %t && %linewise report %t.log \
// RUN:   | FileCheck %s --implicit-check-not='false sharing in'
// CHECK: false sharing in together
#include <barrier>
#include <thread>
#include <vector>

enum {
    THREADS = 3,
    ROUNDS = 200000
};

alignas(128) static long by_turns[THREADS], together[THREADS];

static void count(volatile long &counter)
{
    for (int i = 0; i < ROUNDS; i++)
        counter = counter + 1;
}

int main()
{
    std::barrier gate(THREADS);
    std::vector<std::jthread> threads;
    threads.reserve(THREADS);
    for (int id = 0; id < THREADS; id++) {
        threads.emplace_back([&gate, id] {
            for (int turn = 0; turn < 2 * THREADS; turn++) {
                if (turn % THREADS == id)
                    count(by_turns[id]);
                gate.arrive_and_wait();
            }
            count(together[id]);
        });
    }
}
