// A condition that is cut from a table leaves no definitions behind.
//
// RUN: %linewise layout %s --function f --type 'struct s' --mix 2 > %t
// RUN: %linewise hitmiss %s --function f --mix 2 >> %t
// RUN: %linewise scale %s --function f --symbol s | FileCheck %s --check-prefix=SHOWN
// RUN: FileCheck %s --implicit-check-not=where --implicit-check-not='t1 =' < %t
// CHECK-COUNT-2: ... && {{.*}}a_second_field_with_a_long_name
// SHOWN: t1 =

struct s {
    int a_first_field_with_a_long_name;
    char gap[64];
    volatile int a_second_field_with_a_long_name, result;
};

void f(struct s *s, unsigned x)
{
#pragma unroll
    for (int i = 0; i < 6; i++)
        x = (x ^ x >> 13) * 0x9e3779b1;
    if (x > 1000000)
        return;
    s->result = 1;
    if (s->a_first_field_with_a_long_name < s->a_second_field_with_a_long_name)
        s->result = 2;
}
