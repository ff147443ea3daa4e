// At -O0 variables live in memory. A load of one is seen through only if its value is certain.
// RUN: %clang -fplugin=%plugin -O0 -g -S -emit-llvm %s -o - | FileCheck %s
// RUN: %clang -fplugin=%plugin -O0 -S -emit-llvm %s -o - | FileCheck %s --check-prefix=BARE

void observe(short **pointer);

// CHECK: !{!"certain", i32 0, !"w", !"&table", !"8"}
// CHECK: !{!"certain", i32 {{[0-9]+}}, !"w", !"table + 2*i + 6", !"2"}
// BARE: !{!"certain", i32 {{[0-9]+}}, !"w", !"arg0 + 2*arg1 + 6", !"2"}
void certain(short *table, long i)
{
    if (i < 0)
        return;
    short *entry = table + i;
    if (i > 9)
        entry[3] = 1;
}

// CHECK: !{!"changed", i32 {{[0-9]+}}, !"w", !"load{{[0-9]+}}(&p)", !"2"}
void changed(short *p, int skip)
{
    if (skip)
        p++;
    *p = 1;
}

// CHECK: !{!"escaped", i32 {{[0-9]+}}, !"w", !"load1(&p)", !"2"}
void escaped(short *p)
{
    observe(&p);
    *p = 1;
}

// The one store to `first` may have been made on an earlier trip, with an earlier value.
// CHECK: !{!"stale", i32 {{[0-9]+}}, !"w", !"load{{[0-9]+}}(&first)", !"2"}
void stale(short **list)
{
    short *first;
    for (int i = 0; i < 9; i++) {
        if (i == 0)
            first = list[i];
        *first = 1;
    }
}
