; Constants are folded through arithmetic, casts, selects, phis and loads that can give one value only.
; RUN: %opt -load-pass-plugin=%{pass-plugin} -passes=linewise-annotate -S %s | FileCheck %s

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

@table = global [100 x i32] zeroinitializer
@steps = constant { i8, [3 x i64], ptr } { i8 0, [3 x i64] [i64 5, i64 6, i64 7], ptr @table }
@variable = global i64 7
@replaceable = weak constant i64 7

; CHECK: !{!"arithmetic", i32 0, !"w", !"table + 4*i + 40", !"4"}
define void @arithmetic(i64 %i, i64 %j) {
  %six = mul i8 2, 3
  %wide = zext i8 %six to i64
  %ten = select i1 true, i64 10, i64 %wide
  %both = add i64 %i, %j
  %more = add i64 %both, %ten
  %index = sub i64 %more, %j
  %at = getelementptr i32, ptr @table, i64 %index
  store i32 0, ptr %at
  ret void
}

; CHECK: !{!"agreeing_phi", i32 0, !"w", !"p + 3", !"1"}
define void @agreeing_phi(ptr %p, i1 %c) {
entry:
  br i1 %c, label %other, label %join
other:
  %three = add i64 1, 2
  br label %join
join:
  %offset = phi i64 [ 3, %entry ], [ %three, %other ]
  %at = getelementptr i8, ptr %p, i64 %offset
  store i8 0, ptr %at
  ret void
}

; CHECK: !{!"constant_data", i32 0, !"r", !"steps + 24", !"8"}
; CHECK: !{!"constant_data", i32 1, !"r", !"steps + 32", !"8"}
; CHECK: !{!"constant_data", i32 2, !"w", !"table + 28", !"4"}
define void @constant_data() {
  %seven = load i64, ptr getelementptr (i8, ptr @steps, i64 24)
  %base = load ptr, ptr getelementptr (i8, ptr @steps, i64 32)
  %at = getelementptr i32, ptr %base, i64 %seven
  store i32 0, ptr %at
  ret void
}

; The program may change the first of these, and the linker the second.
; CHECK: !{!"not_constant", i32 2, !"w", !"table + load0(variable)", !"1"}
; CHECK: !{!"not_constant", i32 3, !"w", !"table + load1(replaceable)", !"1"}
define void @not_constant() {
  %a = load i64, ptr @variable
  %b = load i64, ptr @replaceable
  %at_a = getelementptr i8, ptr @table, i64 %a
  %at_b = getelementptr i8, ptr @table, i64 %b
  store i8 0, ptr %at_a
  store i8 0, ptr %at_b
  ret void
}
