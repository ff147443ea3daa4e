; What --mode=cache adds to a function.
;
; RUN: %opt -load-pass-plugin=%{pass-plugin} -passes=linewise-cache,linewise-cache,verify -S %s \
; RUN:   | FileCheck %s --implicit-check-not='call preserve_mostcc'
target triple = "x86_64-unknown-linux-gnu"

; CHECK-LABEL: define i32 @sum(
; CHECK:       call preserve_mostcc ptr @lw_cache_enter.thunk(ptr @linewise.function)
; CHECK:       [[COUNTERS:%.*]] = phi ptr
; CHECK:       [[VIEW:%.*]] = load ptr
; CHECK:       call preserve_mostcc void @lw_cache_tick.thunk(ptr [[COUNTERS]], i64 0)
define i32 @sum(ptr %first, ptr %end) {
entry:
  br label %loop

; An access that is not aligned compares the line of its last byte.
; CHECK:       loop:
; CHECK:       getelementptr inbounds i8, ptr [[COUNTERS]], i64 8
; CHECK:       call preserve_mostcc void @lw_cache_tick.thunk(ptr [[COUNTERS]], i64 1)
; CHECK:       [[ADDRESS:%.*]] = ptrtoint ptr %at to i64
; CHECK-NEXT:  [[LINE:%.*]] = lshr i64 [[ADDRESS]], 6
; CHECK-NEXT:  and i64 [[LINE]], 4095
; CHECK:       add i64 [[ADDRESS]], 3
; CHECK:       [[LATER:%.*]] = call preserve_mostcc i64 %{{[0-9]+}}(ptr [[VIEW]], i64 [[ADDRESS]],
; CHECK:       [[NOW:%.*]] = phi i64 [ [[LATER]],
; CHECK:       store i64 [[NOW]],
; CHECK-NEXT:  %value = load i32, ptr %at
loop:
  %at = phi ptr [ %first, %entry ], [ %next, %loop ]
  %total = phi i32 [ 0, %entry ], [ %more, %loop ]
  %value = load i32, ptr %at, align 1
  %more = add i32 %total, %value
  %next = getelementptr i32, ptr %at, i64 1
  %is_last = icmp eq ptr %next, %end
  br i1 %is_last, label %done, label %loop

; A block that is no loop's head only counts.
; CHECK:       done:
; CHECK-NEXT:  getelementptr inbounds i8, ptr [[COUNTERS]], i64 16
; CHECK:       store i64 [[NOW]],
; CHECK-NEXT:  ret i32
done:
  ret i32 %more
}

; The clock goes through the view at a call, and a last call can still be a jump.
; CHECK-LABEL: define i32 @twice(
; CHECK:       call preserve_mostcc ptr @lw_cache_enter.thunk(
; CHECK:       call preserve_mostcc void @lw_cache_tick.thunk(
; CHECK:       store i64
; CHECK-NEXT:  call i32 @sum(
; CHECK:       [[TAKEN:%.*]] = load i64
; CHECK:       store i64 [[TAKEN]],
; CHECK-NEXT:  tail call i32 @sum(
; CHECK-NEXT:  ret i32
define i32 @twice(ptr %first, ptr %end) {
  %once = call i32 @sum(ptr %first, ptr %end)
  %again = tail call i32 @sum(ptr %first, ptr %end)
  ret i32 %again
}
