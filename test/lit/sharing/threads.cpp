// C++'s threads, atomics and containers: the finding names the user's lines and members.
//
// RUN: %linewise c++ --mode=sharing -O2 -g %s -o %t
// RUN: %linewise run -o %t.log -- %t together && %linewise report %t.log | FileCheck %s
// RUN: %exits 1 %linewise report %t.log --fail-on bad-fs
// RUN: %linewise run -o %t.log -- %t && %linewise report %t.log --fail-on bad-fs | grep good
// RUN: mkdir -p %t.folder && cd %t.folder && %linewise run -- %t && %linewise report | grep good
#include <atomic>
#include <thread>
#include <vector>

namespace net
{
template <typename Count> struct Queue {
    std::atomic<Count> packets;
};
} // namespace net

int main(int argc, char **)
{
    // CHECK: Sharing: bad-fs
    // CHECK: false sharing in new at threads.cpp:[[#@LINE+2]] (heap, {{.*}}Queue<int>), write-write
    // CHECK-NEXT: fields packets
    std::vector<net::Queue<int>> queues(4);
    std::vector<std::thread> threads;
    for (auto &queue : queues) {
        threads.emplace_back([&queue] {
            // CHECK-NEXT: source threads.cpp:[[#@LINE+2]]
            for (int i = 0; i < 100000; i++)
                queue.packets++;
        });
        if (argc == 1)
            threads.back().join();
    }
    // CHECK: thread 1 {{\.*}}wwww{{\.+}} [0].packets
    // CHECK-NEXT: thread 2 {{\.*}}....wwww{{\.+}} [1].packets
    for (auto &thread : threads)
        if (thread.joinable())
            thread.join();
}
