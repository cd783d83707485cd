# cmake -DOUTPUT=FILE "-DSOURCES=FILE;..." -P rules.cmake writes the definition of present_rules().
# A number raised by hand would one day be forgotten, and old results would then pass for new ones.
foreach(source ${SOURCES})
  file(SHA1 ${source} checksum)
  list(APPEND checksums ${checksum})
endforeach()
list(SORT checksums)
string(SHA1 rules "${checksums}")
file(WRITE ${OUTPUT} "#include <string>\nnamespace oth {\nstd::string present_rules() { return \"${rules}\"; }\n}\n")
