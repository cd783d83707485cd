// Preloaded, it makes a file system refuse the locks that HDF5 asks for, as NFS without its lock daemon does.
#include <errno.h>

int flock(int descriptor, int operation) {
  (void)descriptor;
  (void)operation;
  errno = ENOLCK;
  return -1;
}
