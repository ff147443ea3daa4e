lw_folder(bridge USES support LINKS lw_llvm)

# These stay apart, so that ir.so does not link the parts of LLVM that only they use.
set_source_files_properties(bitcode.cpp loops.cpp PROPERTIES UNITY_GROUP UnifiedSourceForPasses)
