#include "io/fields/hdf5_common.h"

#include <stdio.h>
#include <string.h>

/* HDF5 crashes when it shuts down after failing to close a file, as on a full disk. Started before
 * MPI and with no exit handler, it is shut down neither by MPI_Finalize() nor by exit(). */
__attribute__((constructor)) static void start_hdf5(void) {
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, NULL, NULL);
}

hid_t hdf5_file_access(void) {
  const hid_t access = H5Pcreate(H5P_FILE_ACCESS);
  /* Many cluster file systems have no locks, and no finished file is ever written to. */
  H5Pset_file_locking(access, false, true);
  return access;
}

static herr_t keep_innermost(unsigned depth, const H5E_error2_t *error, void *reason) {
  if (depth > 0)
    return 0;
  /* After a system call, its message is buried among addresses and offsets. */
  static const char MARK[] = "error message = '";
  const char *system_message = strstr(error->desc, MARK);
  const char *text = system_message ? system_message + strlen(MARK) : error->desc;
  snprintf(reason, sizeof(Reason), "%.*s", (int)strcspn(text, system_message ? "'" : "\n"), text);
  return 0;
}

Reason hdf5_reason(void) {
  Reason reason = {"HDF5 gave no reason"};
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_innermost, reason.text);
  return reason;
}

Selection selection_create(hid_t dataset, Box box) {
  const hid_t in_file = H5Dget_space(dataset);
  const int axes = H5Sget_simple_extent_ndims(in_file);
  hsize_t first[AXES], shape[AXES];
  for (int axis = 0; axis < axes; axis++) {
    first[axes - 1 - axis] = box.lo[axis];
    shape[axes - 1 - axis] = box_side(box, axis);
  }
  const Selection selection = {H5Screate_simple(axes, shape, NULL), in_file};
  if (box_is_empty(box)) {
    H5Sselect_none(selection.in_memory);
    H5Sselect_none(selection.in_file);
  } else {
    H5Sselect_hyperslab(selection.in_file, H5S_SELECT_SET, first, NULL, shape, NULL);
  }
  return selection;
}

void selection_destroy(Selection selection) {
  H5Sclose(selection.in_memory);
  H5Sclose(selection.in_file);
}

_Static_assert(sizeof(Conductivity) == sizeof(int) && CONDUCTIVITY_DENSITY == 1,
               "files hold the conductivity as an int");
_Static_assert(sizeof(bool) == sizeof(uint8_t), "files hold a switch as a byte");

HeaderAttributes header_attributes(FieldHeader *header, int axes) {
  Mesh *mesh = &header->mesh;
  HeaderAttributes list = {
      {
          {"step", H5T_NATIVE_INT, &header->state.step, false},
          {"time", H5T_NATIVE_DOUBLE, &header->state.time, false},
          {"x_cells", H5T_NATIVE_INT, &mesh->x_cells, false},
          {"y_cells", H5T_NATIVE_INT, &mesh->y_cells, false},
          {"xmin", H5T_NATIVE_DOUBLE, &mesh->xmin, false},
          {"ymin", H5T_NATIVE_DOUBLE, &mesh->ymin, false},
          {"xmax", H5T_NATIVE_DOUBLE, &mesh->xmax, false},
          {"ymax", H5T_NATIVE_DOUBLE, &mesh->ymax, false},
          {"timestep", H5T_NATIVE_DOUBLE, &mesh->timestep, false},
          {"conductivity_is_density", H5T_NATIVE_INT, &mesh->conductivity, false},
          {"problem_id", H5T_NATIVE_UINT64, &header->problem_id, false},
          {"spectrum_lowest", H5T_NATIVE_DOUBLE, &header->state.lowest_eigenvalue, false},
          {"spectrum_highest", H5T_NATIVE_DOUBLE, &header->state.highest_eigenvalue, false},
          {"spectrum_id", H5T_NATIVE_UINT64, &header->spectrum_id, false},
          {"error_sum", H5T_NATIVE_DOUBLE, &header->state.error_sum, true},
          {"error_sum_in_doubt", H5T_NATIVE_DOUBLE, &header->state.error_sum_in_doubt, true},
          {"lowest_temperature", H5T_NATIVE_DOUBLE, &header->range.lowest, true},
          {"highest_temperature", H5T_NATIVE_DOUBLE, &header->range.highest, true},
          {"imported_fields", H5T_NATIVE_UINT, &header->imported, true},
      },
      VERSION_1_ATTRIBUTES};
  if (header->version >= 2) {
    list.at[list.count++] =
        (HeaderAttribute){"heat_added", H5T_NATIVE_DOUBLE, &header->state.heat_added, false};
    list.at[list.count++] =
        (HeaderAttribute){"is_steady", H5T_NATIVE_UINT8, &mesh->is_steady, false};
  }
  if (header->version >= 2 && axes == 3) {
    list.at[list.count++] = (HeaderAttribute){"z_cells", H5T_NATIVE_INT, &mesh->z_cells, false};
    list.at[list.count++] = (HeaderAttribute){"zmin", H5T_NATIVE_DOUBLE, &mesh->zmin, false};
    list.at[list.count++] = (HeaderAttribute){"zmax", H5T_NATIVE_DOUBLE, &mesh->zmax, false};
  }
  if (header->version >= 3) {
    list.at[list.count++] =
        (HeaderAttribute){"edges_id", H5T_NATIVE_UINT64, &header->edges_id, false};
    list.at[list.count++] =
        (HeaderAttribute){"next_timestep", H5T_NATIVE_DOUBLE, &header->state.next_timestep, false};
  }
  return list;
}
