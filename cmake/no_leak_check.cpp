// Linked into programs that use MPI when they are built with the address sanitizer.
extern "C" int __lsan_is_turned_off() { return 1; }
