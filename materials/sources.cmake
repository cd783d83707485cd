oth_joined_sources(text index_curves.cpp index_database.cpp index_formulas.cpp index_table.cpp laminate.cpp material.cpp
  table_headings.cpp)
