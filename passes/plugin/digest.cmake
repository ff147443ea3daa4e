# Writes OUTPUT, a C file that holds the digest of INPUT.
file(SHA256 "${INPUT}" digest)
file(WRITE "${OUTPUT}" "__attribute__((used)) static const char digest[] = \"${digest}\";\n")
