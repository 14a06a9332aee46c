/* Names for a model that runs on the host to report. */
#ifndef TEALEAF_SRC_MODELS_PROCESSOR_H
#define TEALEAF_SRC_MODELS_PROCESSOR_H

#include <stdio.h>

#if defined(__GNUC__) && !defined(__clang__) && !defined(__NVCOMPILER)
#define COMPILER_NAME "GCC " __VERSION__
#else
#define COMPILER_NAME __VERSION__
#endif

static inline void name_processor(char *name, size_t size) {
  char line[256], model[256] = "host CPU";
  FILE *file = fopen("/proc/cpuinfo", "r");
  while (file && fgets(line, sizeof line, file) &&
         sscanf(line, "model name : %255[^\n]", model) != 1)
    continue;
  if (file)
    fclose(file);
  snprintf(name, size, "%s", model);
}

#endif
