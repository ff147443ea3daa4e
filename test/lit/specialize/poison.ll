; Poison may become any value, but undefined behaviour is neither folded nor made.

; RUN: %linewise specialize %s -f divide --known d=0 --cflags -O0 -o %t.ll
; RUN: FileCheck %s --check-prefix=DIVIDE < %t.ll
; DIVIDE-LABEL: @divide.specialized(
; DIVIDE: br i1 %really
; DIVIDE: sdiv i32 7, 0
define i32 @divide(i32 %d, i1 %really) {
  br i1 %really, label %yes, label %no
yes:
  %quotient = sdiv i32 7, %d
  ret i32 %quotient
no:
  ret i32 0
}

; %low is below 4 unless it is poison, which `freeze` may turn into anything.
; RUN: %linewise specialize %s -f frozen --known mask=3 --cflags -O0 -o %t.ll
; RUN: FileCheck %s --check-prefix=FROZEN < %t.ll
; FROZEN-LABEL: define {{.*}} @frozen.specialized(
; FROZEN: [[FIXED:%.*]] = freeze
; FROZEN-NEXT: [[SMALL:%.*]] = icmp ult i32 [[FIXED]], 4
; FROZEN-NEXT: and i1 true, [[SMALL]]
define i1 @frozen(i32 %x, i32 %mask) {
  %low = and i32 %x, %mask
  %certain = icmp ult i32 %low, 4
  %fixed = freeze i32 %low
  %small = icmp ult i32 %fixed, 4
  %both = and i1 %certain, %small
  ret i1 %both
}

; Floating point is exact, in every format, and vectors are evaluated.
; RUN: %linewise specialize %s -f floating --known x=0.1 --cflags -O0 -o %t.ll
; RUN: FileCheck %s --check-prefix=FLOATING < %t.ll
; FLOATING-LABEL: define {{.*}} @floating.specialized(
; FLOATING: ret <2 x double> <double 0x3FD3333333333334, double 0x3FB99999A0000000>
define <2 x double> @floating(double %x) {
  %sum = fadd double %x, 0.2
  %wide = fpext double %x to x86_fp80
  %narrow = fptrunc x86_fp80 %wide to float
  %back = fpext float %narrow to double
  %one = insertelement <2 x double> poison, double %sum, i32 0
  %two = insertelement <2 x double> %one, double %back, i32 1
  ret <2 x double> %two
}
