# Installs the licences of what is compiled in, and of any more Debian PACKAGES,
# where the system has them. The other arguments are install(FILES)'s.
function(paddlet_install_licences)
  cmake_parse_arguments(PARSE_ARGV 0 given "" "" PACKAGES)
  foreach(package libarchive-dev libeigen3-dev libfmt-dev libxbyak-dev libxsimd-dev
                  nlohmann-json3-dev robin-map-dev ${given_PACKAGES})
    install(FILES /usr/share/doc/${package}/copyright OPTIONAL RENAME ${package}.txt
            ${given_UNPARSED_ARGUMENTS})
  endforeach()
endfunction()
