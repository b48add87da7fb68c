# A script: writes the file INPUT as the C string embedded_<NAME> in OUTPUT.
file(READ ${INPUT} bytes HEX)
string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
file(WRITE ${OUTPUT} "const char embedded_${NAME}[] = {${bytes}0};\n")
