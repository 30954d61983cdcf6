# The compiler's flags. CMakeLists.txt reads these lines too, so each is "name := words".

c_flags := -Wall -Wno-declaration-after-statement -fPIC -fvisibility=hidden
cxx_flags := -std=c++20 -Wall -Wextra -fPIC -fvisibility=hidden -fvisibility-inlines-hidden
# With a precompiled header, g++ 12 sees overreads in std::string that are not there.
silenced_warnings := -Wno-stringop-overread -Wno-unknown-warning-option
# For the C++ that is installed, unless CXXFLAGS is set. The C gets the server's own optimization.
release_flags := -Os -g1 -fstack-protector-strong
