// Miss curves whose turning points follow from arithmetic: L1d has 64 lines, and LL has 1,024.
//
// DEFINE: %{hitmiss} = %linewise hitmiss %s --cache L1d=4K:64,LL=64K:16
#include <stdint.h>

struct counters {
    long calls;
} __attribute__((aligned(64)));

struct flow {
    struct counters *counters;
    long sequence, unused[6];
    long bytes, also_unused[7];
} __attribute__((aligned(64)));

// Three lines a flow. In LL, which has no use for the stack's line, 341 flows take 1,023.
// RUN: %{hitmiss} -f receive --workload flow,cyclic | FileCheck %s --check-prefix=OWN
// OWN:      touches 3 lines of its own
// OWN-NEXT: L1d turns at 21 values.
// OWN-NEXT: LL turns at 3{{2[0-9]|3[0-9]|4[01]}} values.
// OWN:      1,024 3 3
// OWN:      1 1 struct counters.calls workload.c:
// RUN: %{hitmiss} -f receive --workload 'flow,shared=flow->counters' \
// RUN:   | FileCheck %s --check-prefix=SHARED
// SHARED:      touches 2 lines of its own
// SHARED-NEXT: L1d turns at 31 values.
// SHARED-NEXT: LL turns at 51{{[2-9]}} values.
//
// A stride of four lines leaves half of the sets idle.
// RUN: %{hitmiss} -f receive --workload 'flow,shared=flow->counters,stride=256' \
// RUN:   | FileCheck %s --check-prefix=STRIDE
// STRIDE: LL turns at 2{{5[6-9]|60}} values.
//
// Half of twice as many lines as fit are there, and more of the popular ones.
// RUN: %{hitmiss} -f receive --workload 'flow=1K,shared=flow->counters' --format json \
// RUN:   | FileCheck %s --check-prefix=HALF
// HALF: {"values": 1024, "call": {{.*}} "LLd": {"hits": {{[.0-9]+}}, "misses": {{0.9[89]|1.0[01]|1,}}
// RUN: %{hitmiss} -f receive --workload 'flow=1K,shared=flow->counters,zipf=1.2' \
// RUN:   | FileCheck %s --check-prefix=ZIPF
// ZIPF: 1,024 {{[.0-9]+}} 0.1
void receive(struct flow *flow)
{
    flow->sequence++;
    flow->bytes++;
    flow->counters->calls++;
}

// An index has only the values that the paths allow, and neighbours share lines.
// RUN: %{hitmiss} -f count --workload port --mix 2 | FileCheck %s --check-prefix=INDEX
// INDEX:      L1d turns at 5{{0[4-9]|1[0-2]}} values.
// INDEX-NEXT: LL has not turned at 3,000 values, which is all that the paths allow.
// RUN: %{hitmiss} -f count --workload amount | FileCheck %s --check-prefix=NONE
// NONE: No address changes with amount
long by_port[4024] __attribute__((aligned(64)));

void count(uint32_t port, long amount)
{
    if (port >= 1024 && port < 4024)
        by_port[port] += amount;
}

// A path that is seldom taken still fills the cache with its lines in the end.
// RUN: %{hitmiss} -f rarely --workload flow --mix 1=97,2=3 | FileCheck %s --check-prefix=MIX
// MIX: touches 1.03 lines of its own
// MIX: LL turns at 51{{[2-9]}} values.
void rarely(struct flow *flow, int is_large)
{
    flow->sequence++;
    if (is_large)
        flow->bytes++;
}

struct picture {
    char pixels[1 << 17];
};

// One value is twice the last level, so nothing ever turns, and the curve stops soon.
// RUN: %{hitmiss} -f clear --level ir --workload picture | FileCheck %s --check-prefix=HUGE
// HUGE:     {{^ +}}32 2048.
// HUGE-NOT: {{^ +}}64
void clear(struct picture *picture)
{
    __builtin_memset(picture, 0, sizeof *picture);
}
