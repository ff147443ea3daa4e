// Once a secret can end a loop, it also decides by which exit, and in which trip, the loop is left.
// What follows from those is a leak too, even where few inputs reach it, and is never proved away.
//
// RUN: %clang -O0 -g -c %s -o %t.0.o
// RUN: %clang -O2 -g -c %s -o %t.2.o
volatile char table[4096];

// RUN: %exits 1 %linewise leaks %t.0.o -f which_exit --secret key | FileCheck %s --check-prefix=EXIT
// RUN: %exits 1 %linewise leaks %t.2.o -f which_exit --secret key | FileCheck %s --check-prefix=EXIT
int which_exit(int key, unsigned long count, int mode)
{
    int index = 0;
    for (unsigned long i = 0; i < count; i++) {
        table[0] = 1;
        if (i >= 3 && key) {
            index = 1024;
            break;
        }
    }
    // EXIT: exits.c:[[#@LINE+1]]: an address
    return mode == 12345 ? table[index] : 0;
}

// RUN: echo 'stub next' > %t.guide
// RUN: %exits 1 %linewise leaks %t.0.o -f which_call --secret key --guide %t.guide --max-trips 1 \
// RUN:   | FileCheck %s --check-prefix=CALL
unsigned long next(void);

int which_call(int key, unsigned long count, int mode)
{
    unsigned long i = 0, latest;
    do
        latest = next();
    while (++i < count && (i < 4 || key));
    // CALL: exits.c:[[#@LINE+1]]: {{an|the}} address
    return mode == 12345 ? table[latest >> 24 & 4095] : 0;
}

// RUN: %exits 1 %linewise leaks %t.0.o -f which_entry --secret key | FileCheck %s --check-prefix=ENTRY
int which_entry(int key, char *const *entries, unsigned long count, int mode)
{
    unsigned long i = 0;
    const char *latest;
    do
        latest = entries[i];
    while (++i < count && (i < 200 || key));
    // ENTRY: exits.c:[[#@LINE+1]]: {{an|the}} address
    return mode == 12345 ? *latest : 0;
}
