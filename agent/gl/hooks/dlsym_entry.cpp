// The exported dlsym. glibc resolves RTLD_NEXT and RTLD_DEFAULT by the return address, so a call
// that we pass on must be a jump, which no C++ compiler promises. dlopen is not hooked at all.
//
// framescope_answer_dlsym(handle, name, caller) returns a symbol and a function in two registers.

#if defined(__x86_64__)
asm(R"(
  .pushsection .text
  .globl dlsym
  .type dlsym, @function
dlsym:
  .cfi_startproc
  endbr64
  mov (%rsp), %rdx
  sub $24, %rsp
  .cfi_adjust_cfa_offset 24
  mov %rdi, (%rsp)
  mov %rsi, 8(%rsp)
  call framescope_answer_dlsym
  mov (%rsp), %rdi
  mov 8(%rsp), %rsi
  add $24, %rsp
  .cfi_adjust_cfa_offset -24
  test %rdx, %rdx
  jz 1f
  jmp *%rdx
1:
  ret
  .cfi_endproc
  .size dlsym, . - dlsym
  .popsection
)");
#elif defined(__aarch64__)
asm(R"(
  .pushsection .text
  .p2align 2
  .globl dlsym
  .type dlsym, %function
dlsym:
  .cfi_startproc
  hint #34  // bti c
  stp x29, x30, [sp, #-32]!
  .cfi_def_cfa_offset 32
  .cfi_offset x29, -32
  .cfi_offset x30, -24
  mov x29, sp
  stp x0, x1, [sp, #16]
  mov x2, x30
  bl framescope_answer_dlsym
  mov x16, x1
  cbz x16, 1f
  ldp x0, x1, [sp, #16]
1:
  ldp x29, x30, [sp], #32
  .cfi_def_cfa_offset 0
  .cfi_restore x29
  .cfi_restore x30
  cbz x16, 2f
  br x16
2:
  ret
  .cfi_endproc
  .size dlsym, . - dlsym
  .popsection
)");
#else
#error "The GL interposer needs a dlsym entry point for this processor."
#endif
