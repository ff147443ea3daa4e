// A thread that finds its turn already there never waits, and has still taken turns. The workers of
// a pool never wait either, and have not.
//
// RUN: %linewise c++ --mode=sharing -O2 -g %s -o %t && %linewise run -o %t.log -- %t
// RUN: %linewise report %t.log | FileCheck %s
// RUN: %linewise c++ --mode=sharing -O0 -g %s -o %t && %linewise run -o %t.log -- %t
// RUN: %linewise report %t.log | FileCheck %s
//
// CHECK-NOT: sharing in taken
// CHECK:     false sharing in pooled
// CHECK-NOT: sharing in taken
#include <condition_variable>
#include <mutex>
#include <pthread.h>
#include <unistd.h>

alignas(128) static volatile long taken[16], pooled[16];
alignas(128) static std::mutex mutex;
static std::condition_variable changed, finished;
static long turn;

static void count(volatile long &counter)
{
    for (int i = 0; i < 200000; i++)
        counter = counter + 1;
}

static void *work(void *argument)
{
    long number = (long)argument;
    usleep(number * 50000);
    std::unique_lock<std::mutex> lock(mutex);
    changed.wait(lock, [number] { return turn == number; });
    lock.unlock();
    count(taken[number]);
    lock.lock();
    turn++;
    changed.notify_all();
    lock.unlock();
    return nullptr;
}

static void *serve(void *argument)
{
    long number = (long)argument;
    usleep(number * 50000);
    for (int task = 0; task < 2; task++) {
        std::unique_lock<std::mutex> lock(mutex);
        changed.wait(lock, [] { return turn > 0; });
        lock.unlock();
        count(pooled[number]);
        finished.notify_all();
    }
    return nullptr;
}

int main()
{
    for (auto *body : {work, serve}) {
        pthread_t threads[2];
        for (long i = 0; i < 2; i++)
            pthread_create(&threads[i], nullptr, body, (void *)i);
        for (pthread_t thread : threads)
            pthread_join(thread, nullptr);
    }
}
