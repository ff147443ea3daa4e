// LINEWISE_SPECIALIZE, in a build and in opt. Once its configuration is known, a packet handler has
// fewer paths and its addresses are folded.

// RUN: %clang -O2 -fplugin=%plugin -S -emit-llvm %s -o %t.ll -g -Rpass=linewise \
// RUN:   -Rpass-missed=linewise 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: llvm-extract --func=handle.specialized -S %t.ll -o - | FileCheck %s

// RUN: %clang -O2 -include %root/runtime/include/linewise/specialize.h -S -emit-llvm %s \
// RUN:   -Xclang -disable-llvm-passes -fno-discard-value-names -o %t.raw.ll
// RUN: %opt -load-pass-plugin=%{pass-plugin} -S %t.raw.ll -o %t.opt.ll \
// RUN:   -passes='linewise-specialize,cgscc(inline),function(instcombine),linewise-annotate'
// RUN: llvm-extract --func=handle.specialized -S %t.opt.ll -o - | FileCheck %s

// CHECK-DAG: "counters + 24"
// CHECK-DAG: "packet + 14"

// RUN: %clang -O0 -fplugin=%plugin %s -o %t && %t
// RUN: %clang -O2 -fplugin=%plugin -c %s -o %t.o -g && %clang %t.o -o %t && %t
// RUN: %linewise distill %t.o --level ir -f handle_web -o %t.distillate
// RUN: %linewise show %t.distillate --format json | grep -c '"end"' | FileCheck %s --check-prefix=FEW

// The same by `distill --known`, against the paths that there are without it.
// RUN: %linewise distill %s -f handle --known rules=web -o %t.distillate
// RUN: %linewise show %t.distillate --format json | grep -c '"end"' | FileCheck %s --check-prefix=FEW
// RUN: %linewise show %t.distillate | FileCheck %s --check-prefix=KNOWN
// RUN: %linewise distill %t.o --level ir -f handle --assume 'rules->count <= 3' --loops unroll \
// RUN:   -o %t.distillate
// RUN: %linewise show %t.distillate --format json | grep -c '"end"' | FileCheck %s --check-prefix=MANY
// FEW: {{^[23]$}}
// MANY: {{^[1-9][0-9]+$}}
// KNOWN-DAG: specialised for rules=web
// KNOWN-DAG: counters + 24

#include <stdint.h>

typedef struct rules {
    int count, counter;
    struct rule {
        uint8_t kind, offset, value;
    } items[3];
} rule_set;

const rule_set web = {2, 3, {{0, 14, 6}, {1, 23, 80}}};
long counters[8];

LINEWISE_SPECIALIZE __attribute__((noinline)) int handle(const rule_set *rules,
                                                         const uint8_t *packet)
{
    for (int i = 0; i < rules->count; i++) {
        const struct rule *rule = &rules->items[i];
        if (rule->kind == 0 && packet[rule->offset] != rule->value)
            return 0;
        if (rule->kind == 1 && packet[rule->offset] < rule->value)
            return 0;
    }
    counters[rules->counter]++;
    return 1;
}

int handle_web(const uint8_t *packet)
{
    // REMARK-DAG: marked.c:[[#@LINE+1]]:{{.*}} specialised handle: {{[0-9]+}} instructions
    return handle(&web, packet);
}

LINEWISE_SPECIALIZE static unsigned stir(unsigned trips, unsigned value)
{
    // REMARK-DAG: marked.c:{{.*}} stays a loop; mark stir LINEWISE_BOUND(TRIPS)
    for (unsigned i = 0; i < trips; i++)
        value = value * value + i;
    return value;
}

int main(int argc, char **argv)
{
    (void)argv;
    uint8_t packet[32] = {[14] = 6, [23] = 79};
    int first = handle_web(packet);
    packet[23]++;
    return first || !handle_web(packet) || counters[3] != 1 ||
           stir(5000, argc) != stir(4999 + argc, argc);
}
