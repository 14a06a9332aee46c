/* What the reader and the writer of field files share. */
#ifndef TEALEAF_IO_FIELDS_HDF5_COMMON_H
#define TEALEAF_IO_FIELDS_HDF5_COMMON_H

#include <hdf5.h>

#include "io/fields/field_format.h"

#if !H5_VERSION_GE(1, 10, 7) || (H5_VERSION_GE(1, 11, 0) && !H5_VERSION_GE(1, 12, 1))
#error "TeaLeaf needs HDF5 1.10.7, 1.12.1 or later, which can turn file locking off"
#endif

/* Properties for opening a file, which the caller closes. */
hid_t hdf5_file_access(void);

/* The cause of the failure of the last HDF5 call. */
typedef struct {
  char text[256];
} Reason;
Reason hdf5_reason(void);

/* Dataspaces for a box of a dataset, and for the array that holds it. The box may be empty. */
typedef struct {
  hid_t in_memory, in_file;
} Selection;

Selection selection_create(hid_t dataset, Box box);
void selection_destroy(Selection selection);

/* A root attribute, and the member of a FieldHeader that it holds. */
typedef struct {
  const char *name;
  hid_t type;
  void *value;
  bool is_optional; /* not every release wrote it */
} HeaderAttribute;

enum { VERSION_1_ATTRIBUTES = 19, MOST_HEADER_ATTRIBUTES = 26 };

typedef struct {
  HeaderAttribute at[MOST_HEADER_ATTRIBUTES];
  int count;
} HeaderAttributes;

/* Those of a file of the header's version, whose fields have so many axes. */
HeaderAttributes header_attributes(FieldHeader *header, int axes);

#endif
