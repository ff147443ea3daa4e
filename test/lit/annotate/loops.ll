; A value that changes by a fixed step is its start plus so many trips. Any other keeps its name.
; RUN: %opt -load-pass-plugin=%{pass-plugin} -passes=linewise-annotate -S %s | FileCheck %s

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

; CHECK: !{!"strides", i32 0, !"w", !"p - 8*trip", !"1"}
; CHECK: !{!"strides", i32 1, !"w", !"q + stride * trip", !"1"}
define void @strides(ptr %p, ptr %q, i64 %stride, i1 %c) {
entry:
  br label %loop
loop:
  %down = phi ptr [ %p, %entry ], [ %down.next, %loop ]
  %up = phi ptr [ %q, %entry ], [ %up.next, %loop ]
  store i8 0, ptr %down
  store i8 0, ptr %up
  %down.next = getelementptr i64, ptr %down, i64 -1
  %up.next = getelementptr i8, ptr %up, i64 %stride
  br i1 %c, label %loop, label %done
done:
  ret void
}

; CHECK: !{!"nested", i32 0, !"w", !"grid + 400*trip + 4*trip.1 + 4", !"4"}
define void @nested(ptr %grid, i1 %c) {
entry:
  br label %outer
outer:
  %row = phi ptr [ %grid, %entry ], [ %row.next, %latch ]
  br label %inner
inner:
  %column = phi i64 [ 1, %outer ], [ %column.next, %inner ]
  %at = getelementptr i32, ptr %row, i64 %column
  store i32 0, ptr %at
  %column.next = add i64 %column, 1
  br i1 %c, label %inner, label %latch
latch:
  %row.next = getelementptr i32, ptr %row, i64 100
  br i1 %c, label %outer, label %done
done:
  ret void
}

; Doubling, a step that grows, a step that is loaded, and two back edges that disagree.
; CHECK: !{!"irregular", i32 0, !"r", !"doubled", !"8"}
; CHECK: !{!"irregular", i32 1, !"w", !"faster", !"1"}
; CHECK: !{!"irregular", i32 2, !"w", !"loaded", !"1"}
; CHECK: !{!"irregular", i32 3, !"w", !"either", !"1"}
define void @irregular(ptr %p, i1 %c) {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %i.next, %loop ], [ %i.next, %again ]
  %doubled = phi i64 [ 1, %entry ], [ %doubled.next, %loop ], [ %doubled.next, %again ]
  %faster = phi ptr [ %p, %entry ], [ %faster.next, %loop ], [ %faster.next, %again ]
  %loaded = phi ptr [ %p, %entry ], [ %loaded.next, %loop ], [ %loaded.next, %again ]
  %either = phi ptr [ %p, %entry ], [ %one, %loop ], [ %two, %again ]
  %at = inttoptr i64 %doubled to ptr
  %step = load i64, ptr %at
  store i8 0, ptr %faster
  store i8 0, ptr %loaded
  store i8 0, ptr %either
  %i.next = add i64 %i, 1
  %doubled.next = shl i64 %doubled, 1
  %faster.next = getelementptr i8, ptr %faster, i64 %i
  %loaded.next = getelementptr i8, ptr %loaded, i64 %step
  %one = getelementptr i8, ptr %either, i64 1
  %two = getelementptr i8, ptr %either, i64 2
  br i1 %c, label %loop, label %again
again:
  br label %loop
}

; A cycle with two ways in has no one place at which trips are counted from zero.
; CHECK: !{!"irreducible", i32 0, !"w", !"a", !"1"}
define void @irreducible(ptr %p, i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = phi ptr [ %p, %entry ], [ %b.next, %right ]
  store i8 0, ptr %a
  %a.next = getelementptr i8, ptr %a, i64 1
  br label %right
right:
  %b = phi ptr [ %p, %entry ], [ %a.next, %left ]
  %b.next = getelementptr i8, ptr %b, i64 1
  br label %left
}

; Unreachable code may use its own result.
; CHECK: !{!"unreachable", i32 0, !"w", !"self{{.*}}", !"1"}
define void @unreachable() {
entry:
  ret void
dead:
  %self = getelementptr i8, ptr %self, i64 1
  store i8 0, ptr %self
  br label %dead
}
