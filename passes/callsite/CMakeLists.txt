lw_folder(callsite LINKS lw_llvm)

# Nearly all the time that these files take to compile goes on Clang's headers.
set_target_properties(lw_callsite PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
  UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
