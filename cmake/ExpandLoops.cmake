# Fortran has no templates, so the module's source states what its types share in loops:
#
#   !each NAME,NAME in VALUE,VALUE VALUE,VALUE
#   ... <NAME> ...
#   !end
#
# Writes `output` with each loop's lines once for each list of values. Loops may nest.
function(latko_expand_loops input output)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${input})
  file(READ ${input} text)
  # The last loop holds no other.
  while(text MATCHES "^(.*\n)!each ([^ ]+) in ([^\n]+)\n(.*)$")
    set(expanded "${CMAKE_MATCH_1}")
    set(rest "${CMAKE_MATCH_4}")
    string(REPLACE "," ";" names "${CMAKE_MATCH_2}")
    string(REPLACE " " ";" rows "${CMAKE_MATCH_3}")
    string(FIND "${rest}" "!end\n" end)
    foreach(row IN LISTS rows)
      string(SUBSTRING "${rest}" 0 ${end} body)
      string(REPLACE "," ";" values "${row}")
      foreach(name value IN ZIP_LISTS names values)
        string(REPLACE "<${name}>" "${value}" body "${body}")
      endforeach()
      string(APPEND expanded "${body}")
    endforeach()
    math(EXPR end "${end} + 5")
    string(SUBSTRING "${rest}" ${end} -1 rest)
    set(text "${expanded}${rest}")
  endwhile()
  file(CONFIGURE OUTPUT ${output} CONTENT "${text}" @ONLY)
endfunction()
