"""The files of C and C++, for both the languages and their provisions."""

C_SOURCES = (".c",)
CPP_SOURCES = (".cpp", ".cc", ".cxx")
HEADERS = (".h", ".hpp", ".hh", ".hxx")
SOURCES_AND_HEADERS = (*C_SOURCES, *CPP_SOURCES, *HEADERS)
