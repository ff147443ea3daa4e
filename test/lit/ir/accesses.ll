; What each kind of instruction accesses, and how it divides and ends paths.
;
; DEFINE: %{check} = sh -c '%linewise distill %s --function $0 -o %t; echo status $?; \
; DEFINE:   %linewise show %t --format json; true'

@counter = thread_local global i32 0
@handlers = constant [2 x ptr] [ptr @first, ptr @second]

; RUN: %{check} kinds | FileCheck %s --check-prefix=KINDS
; KINDS: status 0
; KINDS: "path_count": 1,
; KINDS: "data": [
; KINDS-NEXT: "kind": "r", "address": "p + 8", "size": 16
; KINDS-NEXT: "kind": "w", "address": "q", "size": 16
; KINDS-NEXT: "kind": "rmw", "address": "&counter", "size": 4
; KINDS-NEXT: "kind": "rmw", "address": "q + 64", "size": 8
; KINDS-NEXT: "kind": "prefetch", "address": "p + 8"
; KINDS-NEXT: "kind": "r", "address": "p", "size": 100
; KINDS-NEXT: "kind": "w", "address": "q", "size": 100
; KINDS-NEXT: "instructions": ["kinds+0x0", "kinds+0x1",
define void @kinds(ptr %p, ptr %q) {
  %field = getelementptr {i32, i64}, ptr %p, i32 0, i32 1
  %wide = load i128, ptr %field
  store i128 %wide, ptr %q
  %own = call ptr @llvm.threadlocal.address(ptr @counter)
  atomicrmw add ptr %own, i32 1 monotonic
  %lock = getelementptr i8, ptr %q, i64 64
  cmpxchg ptr %lock, i64 0, i64 1 acquire monotonic
  call void @llvm.prefetch(ptr %field, i32 0, i32 3, i32 1)
  call void @llvm.memcpy(ptr %q, ptr %p, i64 100, i1 false)
  ret void
}

; RUN: %{check} packed | FileCheck %s --check-prefix=PACKED
; PACKED: status 0
; PACKED: "data": [
; PACKED-NEXT: "kind": "r", "address": "p", "size": 8
; PACKED-NEXT: "kind": "r", "address": "p + 8", "size": 8
; PACKED-NEXT: "kind": "w", "address": "q", "size": 8
; PACKED-NEXT: "instructions"
define void @packed(ptr %p, ptr %q) {
  %lanes = call <4 x i64> @llvm.masked.expandload.v4i64(ptr %p, <4 x i1> <i1 0, i1 1, i1 0, i1 1>, <4 x i64> zeroinitializer)
  call void @llvm.masked.compressstore.v4i64(<4 x i64> %lanes, ptr %q, <4 x i1> <i1 0, i1 0, i1 0, i1 1>)
  ret void
}

; RUN: %{check} search | FileCheck %s --check-prefix=SEARCH
; SEARCH: "address": "p + 2"
define i8 @search(ptr %p) {
  %first = call i64 @llvm.experimental.cttz.elts.i64.v4i1(<4 x i1> <i1 0, i1 0, i1 1, i1 1>, i1 false)
  %place = getelementptr i8, ptr %p, i64 %first
  %byte = load i8, ptr %place
  ret i8 %byte
}

; Cases that lead to one block are one path.
; RUN: %{check} choose | FileCheck %s --check-prefix=CHOOSE
; CHOOSE: status 0
; CHOOSE: "path_count": 4,
; CHOOSE-DAG: "end": "trap", {{.*}}"reason": "unreachable"
; CHOOSE-DAG: "end": "trap", {{.*}}"reason": "division error"
define i32 @choose(i32 %x, i32 %y) {
  switch i32 %x, label %other [i32 1, label %divide
                               i32 5, label %divide
                               i32 6, label %other
                               i32 9, label %never]
divide:
  %quotient = udiv i32 %x, %y
  br label %other
never:
  unreachable
other:
  ret i32 0
}

; RUN: %{check} dispatch | FileCheck %s --check-prefix=DISPATCH
; DISPATCH: status 0
; DISPATCH: "path_count": 2,
; DISPATCH-DAG: "first+0x0"
; DISPATCH-DAG: "second+0x0"
define void @dispatch(i1 %which) {
  %index = zext i1 %which to i64
  %entry = getelementptr ptr, ptr @handlers, i64 %index
  %handler = load ptr, ptr %entry
  call void %handler(i32 0)
  ret void
}
define internal void @first(i32 %x) {
  ret void
}
define internal void @second() {
  ret void
}

; RUN: %{check} throws | FileCheck %s --check-prefix=THROWS
; THROWS: status 0
; THROWS: "end": "exit", {{.*}}"reason": "an exception leaves the function"
@_ZTIi = external constant ptr
declare ptr @__cxa_allocate_exception(i64)
declare void @__cxa_throw(ptr, ptr, ptr)
define void @throws() {
  %object = call ptr @__cxa_allocate_exception(i64 4)
  store i32 1, ptr %object
  call void @__cxa_throw(ptr %object, ptr @_ZTIi, ptr null)
  unreachable
}

; What we do not know ends the path, and is named.
; RUN: %{check} stops | FileCheck %s --check-prefix=STOPS
; STOPS: status 3
; STOPS: "path_count": 8,
; STOPS-DAG: "reason": "{{.*}}inline assembly \"cpuid\"
; STOPS-DAG: "reason": "{{.*}}fadd fp128
; STOPS-DAG: "reason": "{{.*}}load ptr addrspace(256)
; STOPS-DAG: "reason": "{{.*}}elsewhere
; STOPS-DAG: "reason": "{{.*}}sin
; STOPS-DAG: "reason": "{{.*}}does not match its function's type
; STOPS-DAG: "reason": "{{.*}}inline assembly \"\"
declare void @elsewhere()
define void @stops(i8 %how) {
  switch i8 %how, label %end [i8 0, label %assembly
                              i8 1, label %quad
                              i8 2, label %segment
                              i8 3, label %missing
                              i8 4, label %library
                              i8 5, label %mismatch
                              i8 6, label %register]
assembly:
  call void asm sideeffect "cpuid", ""()
  br label %end
quad:
  fadd fp128 undef, undef
  br label %end
segment:
  load i64, ptr addrspace(256) null
  br label %end
missing:
  call void @elsewhere()
  br label %end
library:
  call double @llvm.sin(double 1.0)
  br label %end
mismatch:
  call void @first()
  br label %end
register:
  call i64 asm "", "={rsp}"()
  br label %end
end:
  ret void
}
