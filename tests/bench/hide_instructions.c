/* Hides instruction sets from a process, to time it as on an older x86 processor.
 *
 *   cc -shared -fPIC -O2 hide_instructions.c -o no_vnni.so              VNNI and bfloat16
 *   cc -shared -fPIC -O2 -DAVX2 hide_instructions.c -o avx2.so          those, and all of AVX-512
 *
 * Name the library in LD_PRELOAD. It needs Linux, and `cpuid_fault` among the flags in /proc/cpuinfo.
 */
#define _GNU_SOURCE
#include <asm/prctl.h>
#include <cpuid.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

static long allow_cpuid(int allowed) { return syscall(SYS_arch_prctl, ARCH_SET_CPUID, allowed); }

static void answer_cpuid(int number, siginfo_t *info, void *context) {
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  unsigned leaf = registers[REG_RAX], subleaf = registers[REG_RCX], a, b, c, d;
  if (*(unsigned short *)registers[REG_RIP] != 0xa20f) abort(); /* a real fault */
  allow_cpuid(1);
  __cpuid_count(leaf, subleaf, a, b, c, d);
  allow_cpuid(0);
  if (leaf == 7 && subleaf == 1) a = d = 0; /* AVX-VNNI, AVX512-BF16 and later sets */
  if (leaf == 7 && subleaf == 0) {
    c &= ~bit_AVX512VNNI;
    d &= ~(bit_AMX_BF16 | bit_AMX_TILE | bit_AMX_INT8);
#ifdef AVX2
    b &= ~(bit_AVX512F | bit_AVX512DQ | bit_AVX512CD | bit_AVX512BW | bit_AVX512VL);
#endif
  }
  registers[REG_RAX] = a, registers[REG_RBX] = b, registers[REG_RCX] = c, registers[REG_RDX] = d;
  registers[REG_RIP] += 2;
}

__attribute__((constructor)) static void start(void) {
  struct sigaction action = {.sa_sigaction = answer_cpuid, .sa_flags = SA_SIGINFO};
  sigaction(SIGSEGV, &action, NULL);
  if (allow_cpuid(0)) {
    perror("cannot intercept cpuid");
    exit(1);
  }
}
