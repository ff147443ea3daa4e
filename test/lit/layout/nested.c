// The table accounts for every byte of a member that is only partly touched, and the map names the
// fields in it.
//
// RUN: %linewise layout %s --function get --type outer | FileCheck %s
// CHECK:      0 100% 0 8 flags
// CHECK-NEXT:        8 8 (more of inner)
// CHECK-NEXT:       16 8 inner.middle 1
// CHECK-NEXT:       24 16 (more of inner)
// CHECK:      line 0 0 8 16
// CHECK-NEXT: |flags |inner |middle <inner |
// CHECK-NEXT: any path ................rrrrrrrr........

struct outer {
    long flags;
    struct {
        long first, middle, last[2];
    } inner;
};

long get(struct outer *outer)
{
    return outer->inner.middle;
}
