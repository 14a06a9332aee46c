#include "src/device/model_files.h"

#include <ctype.h>
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <libgen.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/base/build_info.h"

enum { FOLDER_COUNT = 4 };

static bool path_near(const char *file, const char *below, char path[PATH_MAX]) {
  char resolved[PATH_MAX];
  return realpath(file, resolved) &&
         snprintf(path, PATH_MAX, "%s/%s", dirname(resolved), below) < PATH_MAX;
}

static bool path_given(const char *folder, char path[PATH_MAX]) {
  return folder && *folder && snprintf(path, PATH_MAX, "%s", folder) < PATH_MAX;
}

/* The folders in the order in which they are searched. False if this one is not set. */
static bool model_folder(int number, char path[PATH_MAX]) {
  Dl_info library;
  switch (number) {
  case 0:
    return path_given(getenv("TEALEAF_MODEL_PATH"), path);
  case 1:
    return dladdr(BUILD_MODELS, &library) && path_near(library.dli_fname, "tealeaf", path);
  case 2:
    return path_near("/proc/self/exe", "../lib/tealeaf", path);
  default:
    return path_given(BUILD_MODEL_FOLDER, path);
  }
}

static bool find_file(const char *name, char path[PATH_MAX]) {
  char folder[PATH_MAX];
  for (int n = 0; n < FOLDER_COUNT && !strchr(name, '/'); n++)
    if (model_folder(n, folder) && snprintf(path, PATH_MAX, "%s/%s.so", folder, name) < PATH_MAX &&
        access(path, F_OK) == 0)
      return true;
  *path = '\0';
  return false;
}

/* An open ELF file. Nothing in it is trusted: a read beyond its end merely fails. */
typedef struct {
  int descriptor;
  ElfW(Ehdr) header;
} Elf;

static bool read_at(const Elf *elf, size_t offset, void *to, size_t bytes) {
  return pread(elf->descriptor, to, bytes, (off_t)offset) == (ssize_t)bytes;
}

static bool read_section(const Elf *elf, size_t number, ElfW(Shdr) * section) {
  return number < elf->header.e_shnum &&
         read_at(elf, elf->header.e_shoff + number * sizeof *section, section, sizeof *section);
}

/* Any build's Model is tealeaf_model, with or without a checksum after it. */
static bool names_a_model(const char *name) {
  const size_t length = strlen("tealeaf_model");
  return strncmp(name, "tealeaf_model", length) == 0 &&
         (!name[length] || (name[length] == '_' && isdigit((unsigned char)name[length + 1])));
}

static void read_symbol(const Elf *elf, const ElfW(Sym) * symbol, size_t names_offset,
                        ModelFile *file) {
  char name[32] = "";
  ElfW(Shdr) home;
  if (symbol->st_shndx == SHN_UNDEF || ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT ||
      !read_at(elf, names_offset + symbol->st_name, name, sizeof name - 1))
    return;
  if (names_a_model(name)) {
    file->is_model = true;
    file->is_from_another_build = strcmp(name, BUILD_MODEL_SYMBOL) != 0;
  } else if (strcmp(name, "tealeaf_auto_offer") == 0 && symbol->st_size == sizeof file->offer &&
             read_section(elf, symbol->st_shndx, &home)) {
    file->has_offer = read_at(elf, home.sh_offset + (symbol->st_value - home.sh_addr), &file->offer,
                              sizeof file->offer);
    file->offer.gpu_files[sizeof file->offer.gpu_files - 1] = '\0';
  }
}

static void read_exports(Elf *elf, ModelFile *file) {
  if (!read_at(elf, 0, &elf->header, sizeof elf->header) ||
      memcmp(elf->header.e_ident, ELFMAG, SELFMAG) != 0)
    return;
  ElfW(Shdr) symbols, names;
  ElfW(Sym) symbol;
  for (size_t n = 0; read_section(elf, n, &symbols); n++)
    if (symbols.sh_type == SHT_DYNSYM && read_section(elf, symbols.sh_link, &names))
      for (size_t at = 0;
           at < symbols.sh_size && read_at(elf, symbols.sh_offset + at, &symbol, sizeof symbol);
           at += sizeof symbol)
        read_symbol(elf, &symbol, names.sh_offset, file);
}

ModelFile model_file(const char *name) {
  ModelFile file = {0};
  Elf elf = {.descriptor = find_file(name, file.path) ? open(file.path, O_RDONLY | O_CLOEXEC) : -1};
  if (elf.descriptor >= 0) {
    read_exports(&elf, &file);
    close(elf.descriptor);
  }
  return file;
}

const char *model_name(int number) {
  return number >= 0 && number < BUILD_MODEL_COUNT ? BUILD_MODELS[number] : NULL;
}

bool model_is_known(const char *name) {
  char path[PATH_MAX];
  for (int n = 0; n < BUILD_MODEL_COUNT; n++)
    if (strcmp(name, BUILD_MODELS[n]) == 0)
      return true;
  return strlen(name) < MODEL_NAME_BYTES && find_file(name, path);
}

static bool is_listed(const ModelList *list, const char *name) {
  for (int n = 0; n < list->count; n++)
    if (strcmp(name, list->names[n]) == 0)
      return true;
  return false;
}

static void add_models_in(const char *folder, ModelList *list) {
  DIR *files = opendir(folder);
  for (const struct dirent *file; files && list->count < MOST_MODELS && (file = readdir(files));) {
    const char *ending = strrchr(file->d_name, '.');
    if (!ending || strcmp(ending, ".so") != 0 || ending - file->d_name >= MODEL_NAME_BYTES)
      continue;
    char *name = list->names[list->count];
    snprintf(name, MODEL_NAME_BYTES, "%.*s", (int)(ending - file->d_name), file->d_name);
    if (!is_listed(list, name) && model_file(name).is_model)
      list->count++;
  }
  if (files)
    closedir(files);
}

static int by_name(const void *a, const void *b) { return strcmp(a, b); }

ModelList model_list(void) {
  ModelList list = {.count = BUILD_MODEL_COUNT};
  for (int n = 0; n < BUILD_MODEL_COUNT; n++)
    snprintf(list.names[n], MODEL_NAME_BYTES, "%s", BUILD_MODELS[n]);
  char folder[PATH_MAX];
  for (int n = 0; n < FOLDER_COUNT; n++)
    if (model_folder(n, folder))
      add_models_in(folder, &list);
  qsort(list.names + BUILD_MODEL_COUNT, list.count - BUILD_MODEL_COUNT, MODEL_NAME_BYTES, by_name);
  return list;
}
