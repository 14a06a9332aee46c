/* Linked into the build that seeks leaks. MPI's plug-ins then stay loaded, so that their leaks bear
 * a name and can be told from ours. */
int dlclose(void *handle) {
  (void)handle;
  return 0;
}
