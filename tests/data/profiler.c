/* A profiler that prints each mark on stderr. Preloaded, it is ROCTx and Caliper; named by
 * NVTX_INJECTION64_PATH, it is a tool of NVTX's. */
#include <stdio.h>

#ifdef AS_NVTX
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

static int push(const char *name) { return fprintf(stderr, "nvtx + %s\n", name); }
static int pop(void) { return fprintf(stderr, "nvtx -\n"); }

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t table_of) {
  const NvtxExportTableCallbacks *callbacks = table_of(NVTX_ETID_CALLBACKS);
  NvtxFunctionTable functions;
  unsigned count;
  callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &functions, &count);
  *functions[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)push;
  *functions[NVTX_CBID_CORE_RangePop] = (NvtxFunctionPointer)pop;
  return 1;
}
#else
int roctxRangePushA(const char *name) { return fprintf(stderr, "roctx + %s\n", name); }
int roctxRangePop(void) { return fprintf(stderr, "roctx -\n"); }
void cali_begin_region(const char *name) { fprintf(stderr, "caliper + %s\n", name); }
void cali_end_region(const char *name) { fprintf(stderr, "caliper - %s\n", name); }
#endif
