; Every kind of instruction that accesses memory is a site, and carries its own metadata.
; RUN: %opt -load-pass-plugin=%{pass-plugin} -passes=linewise-annotate -S %s | FileCheck %s

target datalayout = "e-m:e-i64:64-i128:128-n8:16:32:64-S128"

define void @plain(ptr %p, ptr %q) {
; CHECK: load i128, {{.*}} !linewise.site ![[LOAD:[0-9]+]]
  %wide = load i128, ptr %p
; CHECK: store <4 x float> {{.*}} !linewise.site ![[STORE:[0-9]+]]
  store <4 x float> zeroinitializer, ptr %q
; CHECK: atomicrmw {{.*}} !linewise.site ![[UPDATE:[0-9]+]]
  %old = atomicrmw add ptr %p, i16 1 seq_cst
; CHECK: cmpxchg {{.*}} !linewise.site ![[EXCHANGE:[0-9]+]]
  %pair = cmpxchg ptr %q, i64 0, i64 1 seq_cst seq_cst
; CHECK: fence seq_cst{{$}}
  fence seq_cst
; CHECK: call void @intrinsics({{.*}}){{$}}
  call void @intrinsics(ptr %p, ptr %q, i64 1, <2 x ptr> poison, <2 x i1> poison)
  ret void
}
; CHECK: ![[LOAD]] = !{!"plain", i32 0, !"r", !"p", !"16"}
; CHECK: ![[STORE]] = !{!"plain", i32 1, !"w", !"q", !"16"}
; CHECK: ![[UPDATE]] = !{!"plain", i32 2, !"rmw", !"p", !"2"}
; CHECK: ![[EXCHANGE]] = !{!"plain", i32 3, !"rmw", !"q", !"8"}

define void @intrinsics(ptr %to, ptr %from, i64 %n, <2 x ptr> %places, <2 x i1> %mask) {
  %bytes = shl i64 %n, 2
; CHECK: !{!"intrinsics", i32 0, !"r", !"from", !"4*n", i32 1, !"w", !"to", !"4*n"}
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %bytes, i1 false)
; CHECK: !{!"intrinsics", i32 2, !"r", !"to", !"24", i32 3, !"w", !"from", !"24"}
  call void @llvm.memmove.p0.p0.i64(ptr %from, ptr %to, i64 24, i1 false)
; CHECK: !{!"intrinsics", i32 4, !"w", !"to", !"n"}
  call void @llvm.memset.p0.i64(ptr %to, i8 0, i64 %n, i1 false)
; CHECK: !{!"intrinsics", i32 5, !"prefetch", !"from", !"1"}
  call void @llvm.prefetch.p0(ptr %from, i32 0, i32 3, i32 1)
; CHECK: !{!"intrinsics", i32 6, !"r", !"places[lane]", !"at most 8"}
  %got = call <2 x i32> @llvm.masked.gather.v2i32.v2p0(<2 x ptr> %places, i32 4, <2 x i1> %mask, <2 x i32> poison)
; CHECK: !{!"intrinsics", i32 7, !"w", !"places[lane]", !"at most 8"}
  call void @llvm.masked.scatter.v2i32.v2p0(<2 x i32> %got, <2 x ptr> %places, i32 4, <2 x i1> %mask)
; CHECK: !{!"intrinsics", i32 8, !"w", !"to", !"at most 8"}
  call void @llvm.masked.store.v2i32.p0(<2 x i32> %got, ptr %to, i32 4, <2 x i1> %mask)
  ret void
}

define void @x86(ptr %base, <4 x i32> %indices, <4 x i32> %mask) {
; CHECK: !{!"x86", i32 0, !"r", !"base + 8*indices[lane]", !"at most 16"}
  %got = call <4 x i32> @llvm.x86.avx2.gather.d.d(<4 x i32> poison, ptr %base, <4 x i32> %indices, <4 x i32> %mask, i8 8)
; CHECK: !{!"x86", i32 1, !"r", !"addrspace(256) 40", !"8"}
  %per_cpu = load i64, ptr addrspace(256) inttoptr (i64 40 to ptr addrspace(256))
  ret void
}

define void @scalable(ptr %p) {
; CHECK: !{!"scalable", i32 0, !"w", !"p + 8*scale", !"unknown"}
  %scale = call i64 @llvm.vscale.i64()
  %next = getelementptr i64, ptr %p, i64 %scale
  store <vscale x 2 x i32> zeroinitializer, ptr %next
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
declare <2 x i32> @llvm.masked.gather.v2i32.v2p0(<2 x ptr>, i32, <2 x i1>, <2 x i32>)
declare void @llvm.masked.scatter.v2i32.v2p0(<2 x i32>, <2 x ptr>, i32, <2 x i1>)
declare void @llvm.masked.store.v2i32.p0(<2 x i32>, ptr, i32, <2 x i1>)
declare i64 @llvm.vscale.i64()
declare <4 x i32> @llvm.x86.avx2.gather.d.d(<4 x i32>, ptr, <4 x i32>, <4 x i32>, i8)
