; What --mode=sharing adds to a function.
;
; RUN: %opt -load-pass-plugin=%{pass-plugin} -passes=linewise-sharing,linewise-sharing,verify -S %s \
; RUN:   | FileCheck %s --implicit-check-not='call preserve_mostcc'
target triple = "x86_64-unknown-linux-gnu"

@table = constant [4 x i64] zeroinitializer

; The load is part of the update. Neither the constant nor the private variable can be shared.
; CHECK-LABEL: define void @bump(
; CHECK:       @llvm.threadlocal.address.p0(ptr @lw_sharing_self)
; CHECK:       call preserve_mostcc ptr @lw_sharing_enter.thunk()
; CHECK:       %old = load i64, ptr %counter
; CHECK:       [[ADDRESS:%.*]] = ptrtoint ptr %counter to i64
; CHECK-NEXT:  [[TAG:%.*]] = lshr i64 [[ADDRESS]], 17
; CHECK:       icmp ne i32
; CHECK:       [[BYTES:%.*]] = shl i64 255,
; CHECK:       or i64 {{.*}}, [[BYTES]]
; CHECK:       [[LEFT:%.*]] = sub i16 {{.*}}, 1
; CHECK:       icmp slt i16 [[LEFT]], 0
; CHECK:       call preserve_mostcc void @lw_sharing_write.thunk(i64 [[ADDRESS]], ptr {{.*}}@linewise.function
; CHECK:       store i64 %new, ptr %counter
define void @bump(ptr %counter, i64 %index) {
  %own = alloca i64
  store i64 0, ptr %own
  %place = getelementptr i64, ptr @table, i64 %index
  %step = load i64, ptr %place
  %old = load i64, ptr %counter
  %new = add i64 %old, %step
  store i64 %new, ptr %counter
  ret void
}

; CHECK-LABEL: define void @library(
; CHECK:       call preserve_mostcc ptr @lw_sharing_enter.thunk()
; CHECK:       %block = call ptr @malloc(i64 %size)
; CHECK:       call preserve_mostcc void @lw_watch_object.thunk(i64 {{.*}}, i64 %size,
; CHECK:       call preserve_mostcc void @lw_sharing_range.thunk(i64 {{.*}}, i64 %size,
; CHECK-NEXT:  call void @llvm.memset
; CHECK:       call preserve_mostcc void @lw_watch_notice.thunk(i32 5,
; CHECK-NEXT:  call i32 @pthread_barrier_wait(
; CHECK:       call preserve_mostcc void @lw_watch_notice.thunk(i32 6,
define void @library(i64 %size, ptr %barrier) {
  %block = call ptr @malloc(i64 %size) allocsize(0)
  call void @llvm.memset.p0.i64(ptr %block, i8 0, i64 %size, i1 false)
  %status = call i32 @pthread_barrier_wait(ptr %barrier)
  ret void
}

; A lane that is masked off has no bytes.
; CHECK-LABEL: define void @scatter(
; CHECK:       call preserve_mostcc ptr @lw_sharing_enter.thunk()
; CHECK:       [[SIZE:%.*]] = select i1 {{.*}}, i64 4, i64 0
; CHECK:       call preserve_mostcc void @lw_sharing_range.thunk(i64 {{.*}}, i64 [[SIZE]],
; CHECK:       call preserve_mostcc void @lw_sharing_range.thunk(
define void @scatter(<2 x ptr> %places, <2 x i1> %mask) {
  call void @llvm.masked.scatter(<2 x i32> zeroinitializer, <2 x ptr> %places, i32 4, <2 x i1> %mask)
  ret void
}

declare ptr @malloc(i64)
declare i32 @pthread_barrier_wait(ptr)
declare void @llvm.masked.scatter(<2 x i32>, <2 x ptr>, i32, <2 x i1>)
