// Memory without a type goes by its pointer. A long one is called `t1` or the like, by the order in
// which each build meets it, and is still the same object in both.
//
// RUN: %linewise distill %s --function both -o %t.old
// RUN: %linewise distill %s --function both -o %t.new --cflags '-O2 -g -DSWAPPED'
// RUN: %linewise diff %t.old %t.new --format json | %python -m json.tool | FileCheck %s
// RUN: %linewise diff %t.old %t.new | FileCheck %s --check-prefix=SAME --implicit-check-not='lines: '
// CHECK: "name": "*t{{[0-9]}}->bytes",
// SAME:  Every path has the same counts and the same fields.

struct link {
    struct link *a_member_whose_name_is_so_long_that_the_pointer_gets_a_number;
    void *bytes;
};

static long read_through(const volatile struct link *link, int words)
{
    const volatile long *bytes =
        link->a_member_whose_name_is_so_long_that_the_pointer_gets_a_number->bytes;
    return words == 1 ? bytes[0] : bytes[0] + bytes[8];
}

long both(struct link *first, struct link *second)
{
#ifdef SWAPPED
    long sum = read_through(second, 2);
    return sum + read_through(first, 1);
#else
    long sum = read_through(first, 1);
    return sum + read_through(second, 2);
#endif
}
