oth_joined_sources(text error.cpp expression.cpp ranges.cpp table_rows.cpp text.cpp text_file.cpp units.cpp)
