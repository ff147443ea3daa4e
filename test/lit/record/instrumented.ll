; RUN: %opt -load-pass-plugin=%{pass-plugin} -passes=linewise-record,linewise-record -S %s | FileCheck %s

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"

@table = dso_local global [16 x i32] zeroinitializer
@mark = private constant [15 x i8] c"linewise.entry\00", section "llvm.metadata"
@llvm.global.annotations = appending global [1 x { ptr, ptr, ptr, i32, ptr }]
  [{ ptr, ptr, ptr, i32, ptr } { ptr @entry, ptr @mark, ptr null, i32 0, ptr null }], section "llvm.metadata"

declare i32 @elsewhere(i32)

define dso_local i32 @get(i64 %i) {
  %slot = getelementptr [16 x i32], ptr @table, i64 0, i64 %i
  %value = load i32, ptr %slot
  ret i32 %value
}

define dso_local i32 @entry(i64 %i) {
start:
  %value = call i32 @get(i64 %i)
  %is_zero = icmp eq i32 %value, 0
  br i1 %is_zero, label %zero, label %done

zero:
  %other = call i32 @elsewhere(i32 7)
  br label %done

done:
  %result = phi i32 [ %value, %start ], [ %other, %zero ]
  ret i32 %result
}

; What is not an entry keeps its code.
; CHECK-LABEL: define dso_local i32 @get(
; CHECK-NEXT:    getelementptr
; CHECK-NEXT:    load i32
; CHECK-NEXT:    ret i32

; The entry takes a recorder, or else runs its plain copy.
; CHECK-LABEL: define dso_local i32 @entry(
; CHECK:         @llvm.threadlocal.address.p0(ptr @lw_record_preferred)
; CHECK:         call preserve_mostcc ptr @lw_record_acquire.thunk(
; CHECK:         call i32 @entry.plain(i64 %i)
;
; It appends its argument, and hands the cursor and the hash to the twin.
; CHECK:         store i64 %i, ptr [[START:%.*]], align 1
; CHECK-NEXT:    [[CURSOR:%.*]] = getelementptr i8, ptr [[START]], i64 8
; CHECK:         [[BACK:%.*]] = call { ptr, i64, i32 } @get.linewise(ptr [[CURSOR]], i64 {{.*}}, i64 %i)
; CHECK:         [[HASH:%.*]] = extractvalue { ptr, i64, i32 } [[BACK]], 1
;
; The less likely side of a branch changes the hash.
; CHECK:       zero:
; CHECK-NEXT:    call i64 @llvm.fshl.i64(i64 [[HASH]], i64 [[HASH]],
;
; A function of another file may have a twin. If not, it is a gap, and its result is appended.
; CHECK:         call preserve_mostcc ptr @lw_record_find.thunk(ptr @elsewhere,
; CHECK:         [[TWIN:%.*]] = phi ptr
; CHECK-NEXT:    store ptr [[TWIN]]
; CHECK:         call { ptr, i64, i32 } [[TWIN]]({{.*}}, i32 7)
; CHECK:         [[OTHER:%.*]] = call i32 @elsewhere(i32 7)
; CHECK:         store i32 [[OTHER]]
;
; A known path costs an increment.
; CHECK:       done:
; CHECK:         br i1 %new
; CHECK:         call preserve_mostcc void @lw_record_commit.thunk(
; CHECK:         add i64 %count, 1

; A twin appends each address and each loaded value.
; CHECK-LABEL: define internal { ptr, i64, i32 } @get.linewise(
; CHECK:         store ptr %slot, ptr %0, align 1
; CHECK-NEXT:    [[NEXT:%.*]] = getelementptr i8, ptr %0, i64 8
; CHECK-NEXT:    %value = load i32, ptr %slot
; CHECK-NEXT:    store i32 %value, ptr [[NEXT]], align 1

; The second run of the pass did nothing.
; CHECK-NOT:   define {{.*}}@get.linewise
