// Threads that take turns by polling under a lock do not collide, whether or not one has to go round
// its loop. Those that poll only to start, or for their next job, still do. `late` runs the threads
// one after the other, by means that order nothing, as a scheduler might.
//
// DEFINE: %{play} = for order in free late; do for kind in 0 1 2 3 4 5 6 7; do \
// DEFINE:   %linewise run -o %t.log -- %t $kind $order && %linewise report %t.log | head -1; done; done
// RUN: %linewise c++ --mode=sharing -std=c++17 -O2 -g %s -o %t && bash -c '%{play}' | FileCheck %s
// RUN: %linewise c++ --mode=sharing -std=c++17 -O0 -g %s -o %t && bash -c '%{play}' | FileCheck %s
//
// CHECK-COUNT-5: Sharing: good,
// CHECK-COUNT-3: Sharing: bad-fs,
// CHECK-COUNT-5: Sharing: good,
// CHECK-COUNT-3: Sharing: bad-fs,
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <pthread.h>
#include <thread>
#include <unistd.h>

alignas(128) static volatile long counts[2];
alignas(128) static volatile long prepared[2][16];
alignas(128) static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
alignas(128) static std::mutex guarded;
alignas(128) static long turn, finished, best, jobs;
alignas(128) static bool is_open;
alignas(128) static std::atomic<bool> may_start;
static long turns;

static void count(volatile long *counter)
{
    for (int i = 0; i < 100000; i++)
        *counter += 1;
}

static void add_one(long *variable)
{
    pthread_mutex_lock(&mutex);
    ++*variable;
    pthread_mutex_unlock(&mutex);
}

__attribute__((noinline)) static long get_turn()
{
    pthread_mutex_lock(&mutex);
    long now = turn;
    pthread_mutex_unlock(&mutex);
    return now;
}

static void by_helper(long self)
{
    for (long own = self; own < turns; own += 2) {
        while (get_turn() != own)
            usleep(100);
        count(&counts[self]);
        add_one(&turn);
    }
}

static void after_other_work(long self)
{
    count(prepared[self]);
    by_helper(self);
}

static void by_relocking(long self)
{
    for (long own = self; own < turns; own += 2) {
        pthread_mutex_lock(&mutex);
        while (turn != own) {
            pthread_mutex_unlock(&mutex);
            sched_yield();
            pthread_mutex_lock(&mutex);
        }
        pthread_mutex_unlock(&mutex);
        count(&counts[self]);
        add_one(&turn);
    }
}

static void by_claiming(long self)
{
    for (long own = self; own < turns;) {
        pthread_mutex_lock(&mutex);
        if (turn != own) {
            pthread_mutex_unlock(&mutex);
            continue;
        }
        turn = -1;
        pthread_mutex_unlock(&mutex);
        count(&counts[self]);
        pthread_mutex_lock(&mutex);
        turn = own + 1;
        pthread_mutex_unlock(&mutex);
        own += 2;
    }
}

static void by_guards(long self)
{
    for (long own = self; own < turns; own += 2) {
        for (;; std::this_thread::sleep_for(std::chrono::microseconds(100))) {
            std::lock_guard<std::mutex> guard(guarded);
            if (turn == own)
                break;
        }
        count(&counts[self]);
        std::lock_guard<std::mutex> guard(guarded);
        turn++;
    }
}

static void through_gate(long self)
{
    for (bool may_pass = false; !may_pass; sched_yield()) {
        pthread_mutex_lock(&mutex);
        may_pass = is_open;
        pthread_mutex_unlock(&mutex);
    }
    count(&counts[self]);
    add_one(&finished);
}

static void by_bound(long self)
{
    for (long round = 0; round < turns; round++) {
        pthread_mutex_lock(&mutex);
        long bound = best;
        pthread_mutex_unlock(&mutex);
        if (bound < 100) {
            count(&counts[self]);
            add_one(&best);
        }
    }
}

static void from_queue(long self)
{
    count(prepared[self]);
    for (int done = 0; done < 3;) {
        pthread_mutex_lock(&mutex);
        if (!jobs) {
            pthread_mutex_unlock(&mutex);
            continue;
        }
        jobs--;
        pthread_mutex_unlock(&mutex);
        count(&counts[self]);
        done++;
    }
}

int main(int, char **argv)
{
    void (*const kinds[])(long) = {by_helper, after_other_work, by_relocking, by_claiming,
                                   by_guards, through_gate,     by_bound,     from_queue};
    auto *work = kinds[strtol(argv[1], nullptr, 10)];
    bool is_late = *argv[2] == 'l';
    turns = is_late ? 2 : 8;
    jobs = 6;
    is_open = true;
    std::thread second([=] {
        while (is_late && !may_start.load(std::memory_order_relaxed))
            usleep(1000);
        work(1);
    });
    work(0);
    may_start.store(true, std::memory_order_relaxed);
    second.join();
}
