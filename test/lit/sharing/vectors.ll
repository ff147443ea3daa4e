; Vectors whose lanes are masked or packed, and those that have no fixed size.
;
; RUN: %opt -load-pass-plugin=%{pass-plugin} -passes=linewise-sharing,verify -S %s | FileCheck %s
; RUN: %opt -load-pass-plugin=%{pass-plugin} -passes=linewise-cache,verify -disable-output %s
target triple = "x86_64-unknown-linux-gnu"

; x86's own masks are in the signs of their elements.
; CHECK-LABEL: define void @store(
; CHECK:       @lw_sharing_range.thunk(i64 {{.*}}, i64 0,
; CHECK:       @lw_sharing_range.thunk(i64 {{.*}}, i64 8,
define void @store(ptr %to, <2 x i64> %data) {
  call void @llvm.x86.avx2.maskstore.q(ptr %to, <2 x i64> <i64 1, i64 -2>, <2 x i64> %data)
  ret void
}

; CHECK-LABEL: define <2 x double> @gather(
; CHECK:       @lw_sharing_range.thunk(i64 {{.*}}, i64 8,
; CHECK:       @lw_sharing_range.thunk(i64 {{.*}}, i64 0,
define <2 x double> @gather(ptr %from, <2 x i64> %indices) {
  %data = call <2 x double> @llvm.x86.avx2.gather.q.pd(<2 x double> zeroinitializer, ptr %from,
              <2 x i64> %indices, <2 x double> <double -0.0, double 1.0>, i8 8)
  ret <2 x double> %data
}

; The first lane that is on goes to the start.
; CHECK-LABEL: define void @compress(
; CHECK:       @lw_sharing_range.thunk(i64 {{.*}}, i64 0,
; CHECK-NEXT:  getelementptr i8, ptr %to, i64 0
; CHECK:       @lw_sharing_range.thunk(i64 {{.*}}, i64 8,
define void @compress(ptr %to, <2 x i64> %data) {
  call void @llvm.masked.compressstore(<2 x i64> %data, ptr %to, <2 x i1> <i1 0, i1 1>)
  ret void
}

; CHECK-LABEL: define i32 @scalable(
; CHECK-NOT:   lw_watch_object
; CHECK:       ret i32
define i32 @scalable() {
  %own = alloca <vscale x 4 x i32>
  %lent = alloca <vscale x 4 x i32>
  call void @borrow(ptr %lent)
  %first = load i32, ptr %own
  ret i32 %first
}

declare void @borrow(ptr)
declare void @llvm.x86.avx2.maskstore.q(ptr, <2 x i64>, <2 x i64>)
declare <2 x double> @llvm.x86.avx2.gather.q.pd(<2 x double>, ptr, <2 x i64>, <2 x double>, i8)
declare void @llvm.masked.compressstore(<2 x i64>, ptr, <2 x i1>)
