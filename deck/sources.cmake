oth_joined_sources(deck deck.cpp description.cpp fingerprint.cpp geometry.cpp stl.cpp
  surface.cpp validate.cpp voxels.cpp oth/read.cpp oth/read_bodies.cpp oth/read_requests.cpp oth/statements.cpp
  yaml/parameters.cpp yaml/port_group_keys.cpp)
oth_joined_sources(deck_keys yaml/body_keys.cpp yaml/domain_keys.cpp yaml/forms.cpp yaml/import_keys.cpp yaml/keys.cpp
  yaml/material_keys.cpp yaml/output_keys.cpp yaml/shape_keys.cpp yaml/source_keys.cpp yaml/table.cpp)
